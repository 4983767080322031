package cluster

import (
	"crypto/rand"
	"fmt"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

// Files in Cluster.Dir.
const (
	certFile       = "serving.crt" // followed by its CA, so clients trust the same file
	keyFile        = "serving.key"
	signingKeyFile = "service-account.key"
	tokensFile     = "tokens.csv"
)

// writeCredentials makes new keys and an administrator's kubeconfig, and returns that administrator's config.
func (c *Cluster) writeCredentials(host string) (*rest.Config, error) {
	certPEM, keyPEM, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, []string{"localhost"})
	if err != nil {
		return nil, fmt.Errorf("generate a serving certificate: %w", err)
	}
	signingKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return nil, fmt.Errorf("generate a token signing key: %w", err)
	}
	token := rand.Text()
	for name, content := range map[string][]byte{
		certFile:       certPEM,
		keyFile:        keyPEM,
		signingKeyFile: signingKey,
		tokensFile:     []byte(token + ",admin,admin,system:masters\n"),
	} {
		if err := os.WriteFile(c.path(name), content, 0o600); err != nil {
			return nil, err
		}
	}
	config := &rest.Config{Host: host, BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: certPEM}, QPS: -1}
	return config, writeKubeconfig(c.Kubeconfig, config)
}

// writeKubeconfig saves the address and credentials of config. A wrapped transport cannot be saved.
func writeKubeconfig(path string, config *rest.Config) error {
	const name = "appservice-local"
	return clientcmd.WriteToFile(clientcmdapi.Config{
		CurrentContext: name,
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		Clusters: map[string]*clientcmdapi.Cluster{name: {
			Server:                   config.Host,
			TLSServerName:            config.ServerName,
			InsecureSkipTLSVerify:    config.Insecure,
			CertificateAuthority:     config.CAFile,
			CertificateAuthorityData: config.CAData,
		}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{name: {
			Token:                 config.BearerToken,
			ClientCertificateData: config.CertData,
			ClientKeyData:         config.KeyData,
			Impersonate:           config.Impersonate.UserName,
			ImpersonateGroups:     config.Impersonate.Groups,
		}},
	}, path)
}
