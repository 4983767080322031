package manifest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"unicode/utf16"
	"unicode/utf8"

	"sigs.k8s.io/yaml"
)

// jsonCharacter matches an escape sequence in JSON, or a character that may be invisible.
var jsonCharacter = regexp.MustCompile(`\\u202[89]|\\.|[^\x00-\x7e]`)

// replaceInvisible replaces the invisible characters that encoding/json leaves as they are, and
// the two line separators, which it escapes but the YAML library does not.
func replaceInvisible(document []byte, escape func(rune) []byte) []byte {
	return jsonCharacter.ReplaceAllFunc(document, func(match []byte) []byte {
		r, _ := utf8.DecodeRune(match)
		if separator, found := map[string]rune{`\u2028`: '\u2028', `\u2029`: '\u2029'}[string(match)]; found {
			r = separator
		}
		if isInvisible(r) {
			return escape(r)
		}
		return match
	})
}

// ToJSON returns a value as indented JSON, in which each invisible character is escaped.
func ToJSON(value any) ([]byte, error) {
	document, err := json.MarshalIndent(value, "", "  ")
	return replaceInvisible(append(document, '\n'), func(r rune) (escaped []byte) {
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
		return escaped
	}), err
}

// ToYAML returns a value as YAML, in which each invisible character is escaped.
func ToYAML(value any) ([]byte, error) {
	document, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	// Only a string in double quotes can hold an escape sequence, and the library chooses those for one that has
	// a NUL. So a NUL and a random word stand for the backslash until the string is quoted.
	word := rand.Text()
	text, err := yaml.JSONToYAML(replaceInvisible(document, func(r rune) []byte {
		if utf16.RuneLen(r) > 1 {
			return fmt.Appendf(nil, `\u0000%sU%08x`, word, r)
		}
		return fmt.Appendf(nil, `\u0000%su%04x`, word, r)
	}))
	return bytes.ReplaceAll(text, []byte(`\0`+word), []byte(`\`)), err
}
