package release

// complete is the end of a release whose target is good, and runs. Only an event leads on from here.
func complete() decision { return stay() }
