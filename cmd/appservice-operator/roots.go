package main

// The image holds no file but the operator. These CA roots are used only where the system has none.
import _ "golang.org/x/crypto/x509roots/fallback"
