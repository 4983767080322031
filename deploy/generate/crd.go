package main

import (
	"bytes"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// finishCRD does to controller-gen's CRD what markers cannot.
func finishCRD(raw []byte) (*apiextensionsv1.CustomResourceDefinition, error) {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.UnmarshalStrict(raw, crd); err != nil {
		return nil, fmt.Errorf("reading the generated CRD: %w", err)
	}
	return crd, nil
}

func writeObject(path string, crd *apiextensionsv1.CustomResourceDefinition) error {
	manifest, err := yaml.Marshal(crd)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", path, err)
	}
	// The status is the API server's to write.
	manifest, _, _ = bytes.Cut(manifest, []byte("\nstatus:\n"))
	return write(path, append(manifest, '\n'))
}
