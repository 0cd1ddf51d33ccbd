//go:build !linux

package rig

import "syscall"

// dieWithParent has no equivalent outside Linux, where clean-ups alone end the children.
func dieWithParent() *syscall.SysProcAttr { return nil }
