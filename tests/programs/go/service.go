// Goroutines that allocate, call C, read the clock and wait for timers, for some milliseconds.
package main

// unsigned library_hash(unsigned value, int rounds);
import "C"

import (
	"os"
	"sort"
	"strconv"
	"sync"
	"syscall"
	"time"
)

var kept [4][16][]byte

//go:noinline
func allocate(worker int) {
	names := map[string]int{}
	for i := range kept[worker] {
		kept[worker][i] = make([]byte, 40000)
		names[strconv.Itoa(i*7919)] = i
	}
	var keys []string
	for name := range names {
		keys = append(keys, name)
	}
	sort.Strings(keys)
}

//go:noinline
func hash() { C.library_hash(1, 30000) }

//go:noinline
func readClock() {
	for i := 0; i < 500; i++ {
		time.Now()
	}
}

//go:noinline
func serve(worker int, end time.Time) {
	ticker := time.NewTicker(200 * time.Microsecond)
	for time.Now().Before(end) {
		allocate(worker)
		hash()
		readClock()
		<-ticker.C
	}
}

//go:noinline
func doze() {
	for pause := syscall.NsecToTimespec(3e8); syscall.Nanosleep(&pause, &pause) != nil; {
	}
}

func main() {
	length, _ := strconv.Atoi(os.Args[1])
	end := time.Now().Add(time.Duration(length) * time.Millisecond)
	var group sync.WaitGroup
	for worker := range kept {
		group.Add(1)
		go func(worker int) {
			defer group.Done()
			serve(worker, end)
		}(worker)
	}
	doze()
	group.Wait()
}
