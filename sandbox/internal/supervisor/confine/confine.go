// Package confine is the built-in sandbox: it keeps jobs from the machine's files and network, with no container engine.
//
// It works in one of two ways. A room is a file system of its own in new namespaces. A fence, for machines that deny
// namespaces, is a set of Landlock rules and a gate, which answers the system calls that Landlock does not cover.
package confine
