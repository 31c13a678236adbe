// known ROUNDS THREADS: as known.py.
package main

/*
#cgo LDFLAGS: -lz
#include <time.h>
#include <zlib.h>

static long thread_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static long packed_size(const Bytef *text, long size) {
    static __thread Bytef packed[1 << 16];
    uLongf length = sizeof packed;
    compress2(packed, &length, text, size, 9);
    return length;
}
*/
import "C"
import (
	"fmt"
	"os"
	"runtime"
	"strconv"
)

var text [200000]C.Bytef
var slower = 1.0

//go:noinline
func parse() int {
	x := 1
	for i, end := 0, int(1500000*slower); i < end; i++ {
		x = x*31 + x>>7
	}
	return x
}

//go:noinline
func size() int {
	x := 2
	for i := 0; i < 500000; i++ {
		x = x*33 + x>>5
	}
	return x
}

//go:noinline
func order() int {
	x := 3
	for i := 0; i < 1000000; i++ {
		x = x*37 + x>>3
	}
	return x
}

func pack() int {
	return int(C.packed_size(&text[0], C.long(len(text))))
}

func work(rounds int, sums chan int) {
	runtime.LockOSThread()
	sum, times := 0, map[string]C.long{}
	for round := 0; round < rounds; round++ {
		for name, step := range map[string]func() int{"parse": parse, "size": size, "order": order, "pack": pack} {
			times[name] -= C.thread_time()
			sum += step()
			times[name] += C.thread_time()
		}
	}
	for name, time := range times {
		fmt.Fprintln(os.Stderr, "step", name, float64(time)/1e9)
	}
	sums <- sum
}

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	threads, _ := strconv.Atoi(os.Args[2])
	if factor, err := strconv.ParseFloat(os.Getenv("SLOWER"), 64); err == nil {
		slower = factor
	}
	for i := range text {
		text[i] = C.Bytef(i * i % 251)
	}
	sums := make(chan int)
	for i := 0; i < threads; i++ {
		go work(rounds, sums)
	}
	for i := 0; i < threads; i++ {
		fmt.Println(<-sums)
	}
}
