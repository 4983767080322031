// Command tiny imports nothing, so that it compiles for any platform in seconds.
package main

var version string

func main() { println(version) }
