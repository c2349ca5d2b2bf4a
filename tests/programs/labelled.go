// Writes cpu.pprof, with labels and inlined frames, and heap.pprof.
package main

import (
	"context"
	"os"
	"runtime"
	"runtime/pprof"
)

var kept [][]byte
var sum uint64

func mix(x uint64) uint64 { return x*x>>3 + 12345 }

func work(rounds int) {
	for i := 0; i < rounds; i++ {
		sum = mix(sum)
	}
	kept = append(kept, make([]byte, 1<<20))
}

func create(name string) *os.File {
	file, err := os.Create(name)
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.MemProfileRate = 1
	pprof.StartCPUProfile(create("cpu.pprof"))
	for job, rounds := range map[string]int{"short": 5e7, "long": 2e8} {
		labels := pprof.Labels("job", job, "user", "ann")
		pprof.Do(context.Background(), labels, func(context.Context) { work(rounds) })
	}
	pprof.StopCPUProfile()
	runtime.GC()
	pprof.WriteHeapProfile(create("heap.pprof"))
}
