// Spends its time where Go's runtime leaves a goroutine's stack: in the allocator and the garbage
// collector, in growing stacks, in the scheduler, in the vDSO, and in signal handlers.
package main

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

var sink [][]byte

//go:noinline
func allocate() {
	for i := 0; i < 200000; i++ {
		sink = append(sink[:i%64], make([]byte, 1000+i%40000))
	}
}

//go:noinline
func descend(depth int) int {
	if depth == 0 {
		return 0
	}
	return descend(depth-1) + 1
}

//go:noinline
func grow() {
	for i := 0; i < 3000; i++ {
		var group sync.WaitGroup
		group.Add(1)
		go func() {
			descend(2000)
			group.Done()
		}()
		group.Wait()
	}
}

//go:noinline
func watchClock() {
	for i := 0; i < 4000000; i++ {
		time.Now()
	}
}

//go:noinline
func raiseSignals() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGUSR1)
	for i := 0; i < 5000; i++ {
		syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGUSR1)
	}
}

func main() {
	allocate()
	grow()
	watchClock()
	raiseSignals()
}
