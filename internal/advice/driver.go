package advice

import (
	"maps"

	"sparkfit/internal/run"
	"sparkfit/internal/spark"
)

// sizeDriver raises the part of the driver that failed. There is only one driver, so it is never cut back.
func (h history) sizeDriver(needs *Needs) {
	for _, r := range h {
		if r.Failures.Has(run.DriverOOM) {
			heap := r.driver().Heap
			needs.DriverHeap = max(needs.DriverHeap, failureStep*heap)
			needs.Why.Driver = "the driver ran out of heap with " + heap.Human() + " " + r.on()
		}
		if r.Failures.Has(run.DriverKill) && r.Job().ClusterMode() {
			driver := r.driver()
			needs.DriverOverhead = max(needs.DriverOverhead, overheadAfterKill(driver))
			needs.Why.Driver = "the driver's container of " + driver.Container().Human() + " was killed for its size " + r.on()
		}
	}
}

// driver gives the driver's size in either deploy mode. Its JVM starts before the job's code,
// so what sparkfit injected holds even if the code set something else.
func (r past) driver() spark.Process {
	settings := map[string]string{}
	maps.Copy(settings, r.Settings)
	maps.Copy(settings, spark.ParseInjected(r.Settings[spark.Injected]))
	settings[spark.DeployMode] = "cluster"
	request, _ := spark.Job{Conf: spark.ConfOf(settings), Version: r.Job().Version}.Request()
	return request.Master
}
