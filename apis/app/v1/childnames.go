package v1

import "cmp"

// MainContainerName returns the main container's name.
func (a *AppService) MainContainerName() string { return cmp.Or(a.Spec.ContainerName, a.Name) }

// ServiceName returns the main Service's name.
func (a *AppService) ServiceName() string {
	if a.Spec.Service != nil && a.Spec.Service.Name != "" {
		return a.Spec.Service.Name
	}
	return a.Name
}

// ClaimName returns the name of a storage entry's PersistentVolumeClaim.
func (a *AppService) ClaimName(storage Storage) string { return a.Name + "-" + storage.Name }
