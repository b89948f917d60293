package run

import "testing"

func TestCurve(t *testing.T) {
	// 10 s of the driver's and 120 s of work, which 12 slots can share.
	curve := Curve{{1, 130}, {4, 40}, {11, 21.9}, {12, 20}}
	for slots, want := range map[int]float64{0: 130, 2: 70, 3: 50, 4: 40, 100: 20} {
		if got := curve.Seconds(slots); got < want-0.001 || got > want+0.001 {
			t.Errorf("%d slots take %v s, want %v", slots, got, want)
		}
	}
	if loose, tight := curve.Enough(0.1), curve.Enough(0.05); loose != 11 || tight != 12 {
		t.Errorf("enough: %d within 10%%, %d within 5%%", loose, tight)
	}
	if (Curve{}).Seconds(1) != 0 || (Curve{}).Enough(0.1) != 0 {
		t.Error("an empty curve gives a figure")
	}
}
