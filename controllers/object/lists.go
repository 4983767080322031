package object

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Names returns the name of each item of a list, such as containers or volumes.
func Names[T any](items []T, name func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = name(item)
	}
	return all
}

// Without returns a copy of a list that lacks the named items.
func Without[T any](items []T, names []string, name func(T) string) []T {
	omitted := sets.New(names...)
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return omitted.Has(name(item)) })
}
