package proctest

import "syscall"

// endWithTests stops the server even when the tests time out or are killed, and run no cleanup.
func endWithTests(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGTERM }
