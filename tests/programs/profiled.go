// known ROUNDS SLOWER: writes cpu.pprof and heap.pprof. parse does SLOWER percent more work.
package main

import (
	"context"
	"os"
	"runtime/pprof"
	"strconv"
)

var result uint64
var kept [][]byte

func spin(steps int) {
	x := result
	for i := 0; i < steps; i++ {
		x = x*31 + x>>7 + 1
	}
	result = x
}

//go:noinline
func parse(slower int) { spin(10000 * (100 + slower)) }

//go:noinline
func encode() { spin(1000000) }

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	slower, _ := strconv.Atoi(os.Args[2])
	cpu, _ := os.Create("cpu.pprof")
	pprof.StartCPUProfile(cpu)
	for round := 0; round < rounds; round++ {
		pprof.Do(context.Background(), pprof.Labels("step", "parse"), func(context.Context) { parse(slower) })
		encode()
		kept = append(kept, make([]byte, 100000))
	}
	pprof.StopCPUProfile()
	heap, _ := os.Create("heap.pprof")
	pprof.Lookup("allocs").WriteTo(heap, 0)
}
