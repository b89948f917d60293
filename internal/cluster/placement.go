package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sparkfit/internal/fault"
)

const defaultQueue = "default"

// place finds the leaf in which an application would run, and says what it had to assume.
func (c *Cluster) place(name, user string) (leaf Queue, assumed string, err error) {
	name = cmp.Or(strings.TrimSpace(name), defaultQueue)
	switch c.Scheduler {
	case Capacity:
		leaf, assumed, err = c.placeInCapacity(name, user)
	case Fair:
		leaf, assumed, err = c.placeInFair(name, user)
	default:
		leaf = Queue{Path: defaultQueue, Leaf: true}
	}
	switch {
	case err != nil:
		return leaf, "", err
	case !leaf.Leaf:
		return leaf, "", fault.New(fault.BadQueue, "%s is a parent queue, which takes no jobs", leaf.Path)
	case leaf.Refuses != "":
		return leaf, "", fault.New(fault.BadQueue, "queue %s %s", leaf.Path, leaf.Refuses)
	}
	return leaf, assumed, nil
}

func (c *Cluster) placeInCapacity(name, user string) (Queue, string, error) {
	var assumed string
	if name == defaultQueue && slices.ContainsFunc(c.Queues, func(q Queue) bool { return q.Template != nil }) {
		assumed = "the REST API hides queue mappings: name the queue if a mapping moves this job"
		for _, q := range c.Queues {
			if q.Leaf && q.Name() == user && c.createdOnDemand(q.Path) {
				return q, fmt.Sprintf("the REST API hides queue mappings: %s is taken to be where this user's jobs go", q.Path), nil
			}
		}
	}
	matches := slices.DeleteFunc(slices.Clone(c.Queues), func(q Queue) bool { return q.Path != name && q.Name() != name })
	switch {
	case len(matches) > 1:
		return Queue{}, "", fault.New(fault.BadQueue, "queue name %q is ambiguous: it could be %s or %s", name, matches[0].Path, matches[1].Path)
	case len(matches) == 1 && name != matches[0].Name() && !c.hadoopAtLeast(3, 0):
		return Queue{}, "", fault.New(fault.BadQueue, "Hadoop %s takes only the leaf's name, %q", c.Hadoop, matches[0].Name())
	case len(matches) == 1:
		return matches[0], assumed, nil
	case c.createdOnDemand(name):
		return c.newLeaf(name), name + " does not exist yet: its limits are taken from its parent's template", nil
	}
	return Queue{}, "", fault.New(fault.BadQueue, "there is no queue %q", name)
}

func (c *Cluster) createdOnDemand(path string) bool {
	above := c.ancestors(path)
	return len(above) > 0 && above[0].Template != nil
}

func (c *Cluster) placeInFair(name, user string) (Queue, string, error) {
	var assumed string
	if name == defaultQueue && !c.Rules.SharedDefaultQueue && user != "" {
		name = strings.ReplaceAll(user, ".", "_dot_")
		if _, nested := c.queue("root.users." + name); nested {
			name = "users." + name
		}
		assumed = "the REST API hides placement rules: the default one, a queue for each user, is assumed"
	}
	if name != "root" && !strings.HasPrefix(name, "root.") {
		name = "root." + name
	}
	if q, ok := c.queue(name); ok {
		return q, assumed, nil
	}
	if above := c.ancestors(name); len(above) == 0 || above[0].Leaf {
		return Queue{}, "", fault.New(fault.BadQueue, "there is no queue %q, and it cannot be created there", name)
	}
	return c.newLeaf(name), cmp.Or(assumed, name+" does not exist yet: it is taken to have its parent's limits"), nil
}

// newLeaf describes the queue that the scheduler would create under its nearest listed ancestor.
func (c *Cluster) newLeaf(path string) Queue {
	parent := c.ancestors(path)[0]
	template := parent.Template
	if template == nil {
		siblings := slices.DeleteFunc(slices.Clone(c.Queues), func(q Queue) bool { return parentOf(q.Path) != parent.Path })
		template = &Template{Guaranteed: 1 / float64(len(siblings)+1), Max: 1}
	}
	leaf := Queue{Path: path, Leaf: true, Refuses: parent.Refuses, MaxContainer: parent.MaxContainer,
		Labels: parent.Labels, DefaultLabel: parent.DefaultLabel, UserFactor: template.UserFactor}
	for _, q := range parent.Quotas {
		leaf.Quotas = append(leaf.Quotas, Quota{Label: q.Label, Guaranteed: q.Guaranteed.Scale(template.Guaranteed), Max: q.Max.Scale(template.Max)})
	}
	return leaf
}
