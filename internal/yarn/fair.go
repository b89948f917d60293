package yarn

import (
	"math"

	"github.com/tidwall/gjson"

	"sparkfit/internal/cluster"
)

// readFair flattens a Fair queue and those below it.
func readFair(queue gjson.Result, c *cluster.Cluster, depth int) {
	f := queue.Map()
	q := cluster.Queue{
		Path:         f["queueName"].String(),
		Leaf:         f["numActiveApps"].Exists(),
		MaxContainer: resources(f["maxContainerAllocation"]),
		Apps:         int(f["numActiveApps"].Int()),
		MaxApps:      int(f["maxApps"].Int() % math.MaxInt32),
		Quotas: []cluster.Quota{{
			Guaranteed:  resources(f["steadyFairResources"]),
			Max:         resources(f["maxResources"]),
			Used:        resources(f["usedResources"]),
			MasterLimit: resources(f["amMaxResources"]),
			MastersUsed: resources(f["amUsedResources"]),
		}},
	}
	if limit := f["maxApps"]; limit.Exists() && limit.Int() == 0 {
		q.Refuses = "may run no applications"
	}
	c.Queues = append(c.Queues, q)
	// 2.7 gives the children as an array, or else repeats the key for each.
	fields(queue, func(name string, children gjson.Result) {
		if name != "childQueues" || depth >= deepestQueue {
			return
		}
		if children.IsObject() && !children.Get("queueName").Exists() {
			children = children.Get("queue")
		}
		each(children, func(child gjson.Result) { readFair(child, c, depth+1) })
	})
}
