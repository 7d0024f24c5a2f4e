// Package confine is the built-in sandbox: it keeps jobs from the machine's files and network, with no container engine.
//
// It has two ways. A room is a file system of its own in new namespaces. A fence is for machines that deny those.
package confine
