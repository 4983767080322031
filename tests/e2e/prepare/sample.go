package main

import v1 "github.com/google/go-containerregistry/pkg/v1"

// saveSample puts busybox's web server under the name of the sample's image, which the sealed node cannot pull.
// The name is the long one, which the kubelet looks for.
func saveSample() error {
	content := files{"/www/index.html": []byte("the sample")}
	if err := content.add("/bin/busybox"); err != nil {
		return err
	}
	return content.save("sample.tar", "docker.io/library/nginx:1.25",
		v1.Config{Entrypoint: []string{"/bin/busybox", "httpd", "-f", "-h", "/www"}, StopSignal: "SIGKILL"})
}
