package pipeline

import "sync"

// runners gives each record a goroutine, and keeps it for a later one, as a new goroutine
// has to grow its stack several times over. Admission bounds their number.
type runners struct {
	idle chan assignment
	all  sync.WaitGroup
	// stop waits for the goroutines to end. No run may follow it.
	stop func()
}

type assignment struct {
	group *sync.WaitGroup
	work  func()
}

func newRunners() *runners {
	r := &runners{idle: make(chan assignment)}
	r.stop = sync.OnceFunc(func() {
		close(r.idle)
		r.all.Wait()
	})
	return r
}

// run is like group.Go.
func (r *runners) run(group *sync.WaitGroup, work func()) {
	group.Add(1)
	select {
	case r.idle <- assignment{group, work}:
	default:
		r.all.Go(func() {
			for a, open := (assignment{group, work}), true; open; a, open = <-r.idle {
				a.work()
				a.group.Done()
			}
		})
	}
}
