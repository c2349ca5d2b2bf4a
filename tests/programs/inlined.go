// A function inlined into a closure, which is inlined into a function that has no frame.
package main

import "os"

func mix(x uint64) uint64 {
	for i := 0; i < 200000000; i++ {
		x = x*6364136223846793005 + x>>29 // HOT
	}
	return x
}

// Its name ends as that of a C function's cold part does.
//
//go:noinline
func cold(x uint64) uint64 {
	step := func(y uint64) uint64 { return mix(y) + 1 } // CLOSURE
	return step(x) ^ 5                                  // CALL
}

func main() {
	if cold(1) == 0 {
		os.Exit(1)
	}
}
