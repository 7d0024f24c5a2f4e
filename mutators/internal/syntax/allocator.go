package syntax

/*
#include <stddef.h>
void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
*/
import "C"

// The Go binding sends every allocation from C through Go and back to malloc, which costs
// more than the parsing. It has no call to undo that, so this asks the C library for its defaults.
func init() { C.ts_set_allocator(nil, nil, nil, nil) }
