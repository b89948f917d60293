// Package yarn reads a ResourceManager's REST API, from Hadoop 2.7 to 3.5.
package yarn

import (
	"bytes"
	"context"
	"errors"
	"io"
	"unsafe"

	"github.com/go-faster/jx"
	"github.com/hashicorp/go-multierror"
	"github.com/tidwall/gjson"

	"sparkfit/internal/fault"
	"sparkfit/internal/hadoop"
)

const (
	api = "/ws/v1/cluster"
	// The largest replies that are read. 10,000 nodes take 19 MB, and so do 2,000 queues.
	smallReply = 4 << 20
	largeReply = 128 << 20
)

// Getter fetches a URL, as hadoop.Client does.
type Getter interface {
	Get(ctx context.Context, url string, limit int64) (io.ReadCloser, error)
}

// Client talks to one ResourceManager.
type Client struct {
	URL     string
	Version string
	Active  bool

	web       Getter
	startedOn string
}

// Connect asks all the ResourceManagers at once and gives the active one, without waiting for the others.
func Connect(ctx context.Context, web Getter, urls []string) (*Client, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	active, errs := make(chan *Client, len(urls)), make([]error, len(urls))
	for i, url := range urls {
		go func() {
			var c *Client
			errs[i] = fault.Guard(func() (err error) {
				c, err = probeActive(ctx, web, url)
				return err
			})
			active <- c
		}()
	}
	for range urls {
		if c := <-active; c != nil {
			return c, nil
		}
	}
	return nil, multierror.Append(nil, errs...)
}

func probeActive(ctx context.Context, web Getter, url string) (*Client, error) {
	c, err := Probe(ctx, web, url)
	if err == nil && !c.Active {
		return nil, fault.New(fault.NoActiveManager, "%s is on standby", url)
	}
	return c, err
}

// Probe asks one ResourceManager who it is.
func Probe(ctx context.Context, web Getter, url string) (*Client, error) {
	c := &Client{URL: url, web: web}
	info, err := c.getField(ctx, api+"/info", "clusterInfo", smallReply)
	if err != nil {
		return nil, err
	}
	c.Version = info.Get("resourceManagerVersion").String()
	c.Active = info.Get("haState").String() == "ACTIVE"
	c.startedOn = info.Get("startedOn").String()
	return c, nil
}

// get gives a whole JSON reply. gjson reads it because replies repeat keys, and change types between releases.
func (c *Client) get(ctx context.Context, path string, limit int64) (gjson.Result, error) {
	body, err := c.web.Get(ctx, c.URL+path, limit)
	if err != nil {
		return gjson.Result{}, err
	}
	defer func() { _ = body.Close() }()
	var reply bytes.Buffer
	if _, err := reply.ReadFrom(body); err != nil {
		return gjson.Result{}, err
	}
	// gjson assumes valid input, and its own check has no limit on nesting.
	if !jx.Valid(reply.Bytes()) {
		return gjson.Result{}, fault.New(fault.BadReply, "%s%s did not answer with JSON", c.URL, path)
	}
	return gjson.Parse(unsafe.String(unsafe.SliceData(reply.Bytes()), reply.Len())), nil //nolint:gosec // the buffer is never written again
}

// getField gives the field of a reply that shows it to be the one asked for.
func (c *Client) getField(ctx context.Context, path, field string, limit int64) (gjson.Result, error) {
	reply, err := c.get(ctx, path, limit)
	if reply = reply.Get(field); err == nil && !reply.Exists() {
		err = fault.New(fault.BadReply, "the reply of %s%s has no %s", c.URL, path, field)
	}
	return reply, err
}

// refused reports whether the server answered, but not with what was asked, as it does for a forbidden /conf.
func refused(err error) bool {
	_, answered := errors.AsType[*hadoop.StatusError](err)
	code, _ := fault.CodeOf(err)
	return answered || code == fault.BadReply || code == fault.Unauthorized
}
