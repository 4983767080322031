package v1

// GeneratedSecretKey is the one key of a generated Secret.
const GeneratedSecretKey = "value"

// GeneratedSecret is a Secret named <app>-<name>, whose key "value" holds random letters and digits. The operator
// never changes or deletes it, and never makes it again. It must have been installed with generatedSecrets.enabled.
type GeneratedSecret struct {
	// name names the Secret <app>-<name>.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(?<lower_case_letters_digits_and_hyphens>[a-z0-9]([-a-z0-9]*[a-z0-9])?)$`
	Name string `json:"name"`

	// length is the number of characters; by default 32. It does not change a value that exists.
	// +optional
	// +kubebuilder:validation:Minimum=8
	// +kubebuilder:validation:Maximum=4096
	Length *int32 `json:"length,omitempty"`

	// env names a variable that gives the value to the app's processes and hooks.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^(?<a_variables_name_such_as_DB_PASSWORD>[-._a-zA-Z][-._a-zA-Z0-9]*)$`
	Env string `json:"env,omitempty"`
}
