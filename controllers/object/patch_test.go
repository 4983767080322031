package object

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"k8s.io/apimachinery/pkg/util/yaml"
)

// readsBack decodes a patch as the API server does.
func readsBack(want map[string]any) bool {
	var got map[string]any
	return yaml.UnmarshalStrict(EncodeForApply(want), &got) == nil && reflect.DeepEqual(got, want)
}

func TestEveryCharacterSurvivesAnApplyPatch(t *testing.T) {
	const block = 0x1000
	for first := rune(0); first < unicode.MaxRune; first += block {
		var text strings.Builder
		for r := range rune(block) {
			text.WriteString(" " + string(first+r))
		}
		value := map[string]any{"a": text.String()}
		if !readsBack(value) || !json.Valid(EncodeForApply(value)) {
			t.Errorf("a character from %U to %U is lost, or makes the patch no JSON", first, first+block-1)
		}
	}
}

func TestAKeyOfAnyLengthSurvivesAnApplyPatch(t *testing.T) {
	for _, character := range []string{"k", "é", `"`, "\u0085"} {
		for length := range 1100 {
			key := strings.Repeat(character, length)
			if !readsBack(map[string]any{key: map[string]any{key: key, "z": []any{key}}}) {
				t.Fatalf("a key of %d times %+q is lost", length, character)
			}
		}
	}
}
