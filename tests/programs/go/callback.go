// The part of shares.go that C calls. cgo wants it apart from the C definitions.
package main

import "C"
import "unsafe"

//export calledBack
func calledBack(page *C.char) { leaf((*byte)(unsafe.Pointer(page))) }
