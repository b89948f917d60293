package yarn

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sparkfit/internal/cluster"
	"sparkfit/internal/spark"
)

func (c *Client) nodes(ctx context.Context) ([]cluster.NodeGroup, error) {
	var nodes []cluster.NodeGroup
	err := c.getEach(ctx, api+"/nodes?states=RUNNING", "nodes", func(node gjson.Result) {
		if g, running := parseNode(node); running && g.Size.Memory > 0 && g.Size.Cores > 0 {
			nodes = append(nodes, g)
		}
	})
	return cluster.Group(nodes), err
}

// parseNode takes a node's size as used plus available, since 2.x reports no total.
func parseNode(node gjson.Result) (g cluster.NodeGroup, running bool) {
	var free cluster.Resources
	fields(node, func(name string, value gjson.Result) {
		switch name {
		case "state":
			running = value.Str == "RUNNING"
		case "usedMemoryMB":
			g.Used.Memory = spark.MB(value.Int())
		case "availMemoryMB":
			free.Memory = spark.MB(value.Int())
		case "usedVirtualCores":
			g.Used.Cores = int(value.Int())
		case "availableVirtualCores":
			free.Cores = int(value.Int())
		case "usedResource":
			g.Used.GPUs = gpus(value)
		case "availableResource":
			free.GPUs = gpus(value)
		case "nodeLabels":
			each(value, func(label gjson.Result) { g.Label = strings.Clone(label.String()) })
		}
	})
	g.Count, g.Size = 1, g.Used.Plus(free)
	return g, running
}

// sharedLabels gives the non-exclusive partitions. 2.7 has only exclusive ones, and no such reply.
func (c *Client) sharedLabels(ctx context.Context, nodes []cluster.NodeGroup) ([]string, error) {
	if !slices.ContainsFunc(nodes, func(g cluster.NodeGroup) bool { return g.Label != "" }) {
		return nil, nil
	}
	reply, err := c.get(ctx, api+"/get-node-labels", smallReply)
	if err != nil && !refused(err) {
		return nil, err
	}
	var shared []string
	each(reply.Get("nodeLabelInfo"), func(label gjson.Result) {
		if label.Get("exclusivity").String() == "false" {
			shared = append(shared, label.Get("name").String())
		}
	})
	slices.Sort(shared)
	return shared, nil
}
