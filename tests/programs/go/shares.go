// Four goroutines take exact numbers of page faults in three functions and a C library.
package main

// void library_touch(char *pages, int count);
// extern void calledBack(char *pages);
// static void call_back(char *pages) { calledBack(pages); __asm__ volatile(""); }
import "C"

import (
	"strconv"
	"sync"
	"syscall"
	"unsafe"
)

const pageSize = 4096

func fresh(count int) []byte {
	pages, _ := syscall.Mmap(-1, 0, count*pageSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	syscall.Madvise(pages, syscall.MADV_NOHUGEPAGE)
	return pages
}

// It has no frame, so a walk of frame pointers would miss its caller.
//
//go:noinline
func leaf(page *byte) { *page = 1 }

//go:noinline
func parse(pages []byte) {
	for i := 0; i < len(pages); i += pageSize {
		leaf(&pages[i])
	}
}

func inner(page *byte) {
	*page = 2 // line: inner
}

func outer(page *byte) {
	inner(page) // line: outer
}

type encoder struct{ pages []byte }

//go:noinline
func (e *encoder) encode() {
	for i := 0; i < len(e.pages); i += pageSize {
		outer(&e.pages[i]) // line: encode
	}
}

//go:noinline
func descend[T any](pages []byte, depth int, value T) {
	if depth > 1 {
		descend(pages, depth-1, value)
		return
	}
	for i := 0; i < len(pages); i += pageSize {
		leaf(&pages[i])
	}
}

func first(pages []byte) *C.char { return (*C.char)(unsafe.Pointer(&pages[0])) }

//go:noinline
func native(count int) {
	C.library_touch(first(fresh(count)), C.int(count))
	C.call_back(first(fresh(1)))
}

//go:noinline
func deep(depth int) int {
	if depth == 0 {
		return 0
	}
	return deep(depth-1) + 1
}

func work(group *sync.WaitGroup) {
	parse(fresh(40))
	(&encoder{fresh(30)}).encode()
	descend(fresh(20), 3, "")
	native(10)
	group.Done()
}

func main() {
	var group sync.WaitGroup
	group.Add(4)
	for i := 0; i < 4; i++ {
		go work(&group)
	}
	group.Wait()
	syscall.Write(1, []byte(strconv.Itoa(deep(20000))))
	syscall.Exit(7)
}
