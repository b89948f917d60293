// Package logtest writes event logs for tests and benchmarks, in the shape that Spark 3.5 gives them.
package logtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// Epoch is the time, in milliseconds, from which the other times in this package count: 2025-06-15 15:06:40 UTC.
const Epoch = 1_750_000_000_000

// Quote gives a value as JSON.
func Quote(value any) string {
	text, _ := json.Marshal(value) // tests pass only strings and maps of them
	return string(text)
}

// Event gives a line from the short name of one of Spark's core events and its fields.
func Event(name, format string, args ...any) string {
	return `{"Event":"SparkListener` + name + `",` + fmt.Sprintf(format, args...) + "}\n"
}

// Header starts an application on YARN at Epoch. Settings are keys and values in turn.
func Header(appID, name string, settings ...string) string {
	properties := map[string]string{"spark.master": "yarn"}
	for i := 0; i+1 < len(settings); i += 2 {
		properties[settings[i]] = settings[i+1]
	}
	return Event("LogStart", `"Spark Version":"3.5.5"`) +
		Event("EnvironmentUpdate", `"JVM Information":{"Java Version":"17.0.15"},"Spark Properties":%s`, Quote(properties)) +
		Event("ApplicationStart", `"App Name":%s,"App ID":%q,"Timestamp":%d,"User":"etl"`, Quote(name), appID, Epoch)
}

// Executor adds an executor.
func Executor(id, cores int, at int64) string {
	return Event("ExecutorAdded", `"Timestamp":%d,"Executor ID":"%d","Executor Info":{"Total Cores":%d,"Resource Profile Id":0}`, Epoch+at, id, cores)
}

// End ends the application.
func End(at int64) string { return Event("ApplicationEnd", `"Timestamp":%d`, Epoch+at) }

// Stage gives a stage of a SQL query, with its tasks. It is submitted when the first is launched.
func Stage(id int, tasks ...Task) string {
	info := fmt.Sprintf(`"Stage Info":{"Stage ID":%d,"Stage Attempt ID":0,"Number of Tasks":%d,"RDD Info":[],"Submission Time":%d}`,
		id, len(tasks), Epoch+tasks[0].Launch)
	var text strings.Builder
	text.WriteString(Event("StageSubmitted", `%s,"Properties":{"spark.sql.execution.id":"0"}`, info))
	for _, task := range tasks {
		text.WriteString(task.Line(id))
	}
	return text.String() + Event("StageCompleted", "%s", info)
}

// Task is the end of a task.
type Task struct {
	Executor         int
	Launch, Millis   int64
	Heap, Pool       int64 // its executor's peaks in bytes
	Records, Shuffle int64 // read
	Reason           string
}

// Line gives the task's event.
func (t Task) Line(stage int) string {
	return Event("TaskEnd", `"Stage ID":%d,"Stage Attempt ID":0,"Task End Reason":%s,`+
		`"Task Info":{"Launch Time":%d,"Executor ID":"%d","Finish Time":%d,"Accumulables":[]},`+
		`"Task Executor Metrics":{"JVMHeapMemory":%d,"OnHeapExecutionMemory":%d,"OnHeapUnifiedMemory":%[7]d},`+
		`"Task Metrics":{"Executor Run Time":%d,"Shuffle Read Metrics":{"Remote Bytes Read":%d,"Total Records Read":%d}}`,
		stage, cmp.Or(t.Reason, `{"Reason":"Success"}`), Epoch+t.Launch, t.Executor, Epoch+t.Launch+t.Millis,
		t.Heap, t.Pool, t.Millis, t.Shuffle, t.Records)
}
