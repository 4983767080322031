package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// showOwners prints an outline of each object's managedFields.
func (t tour) showOwners(ctx context.Context) error {
	heading("Who owns which fields (in full: kubectl get -o yaml --show-managed-fields)")
	for _, name := range []string{app, deployment, "service/" + sampleName} {
		output, err := t.cluster.Kubectl(ctx, "", "get", name, "-o=json", "--show-managed-fields")
		if err != nil {
			return err
		}
		var object metav1.PartialObjectMetadata
		if err := json.Unmarshal([]byte(output), &object); err != nil {
			return fmt.Errorf("read %s: %w", name, err)
		}
		fmt.Printf("\n%s\n", name)
		for _, entry := range object.ManagedFields {
			fields, err := outline(entry.FieldsV1)
			if err != nil {
				return fmt.Errorf("read the managedFields of %s: %w", name, err)
			}
			fmt.Printf("  %s (%s)\n", entry.Manager, entry.Operation)
			for _, line := range fields {
				fmt.Println("    " + line)
			}
		}
	}
	return nil
}

// outline gives the top two levels of a set of fields, as lines such as "spec: replicas, selector".
func outline(fields *metav1.FieldsV1) ([]string, error) {
	raw, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	var tree map[string]map[string]any
	if err := json.Unmarshal(raw, &tree); err != nil {
		return nil, err
	}
	var lines []string
	for _, section := range slices.Sorted(maps.Keys(tree)) {
		delete(tree[section], ".") // stands for the section itself
		names := strings.Join(slices.Sorted(maps.Keys(tree[section])), ", ")
		lines = append(lines, strings.ReplaceAll(section+": "+names, "f:", ""))
	}
	return lines, nil
}
