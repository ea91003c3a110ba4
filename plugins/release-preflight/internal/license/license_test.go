package license

import "testing"

func TestCompare(t *testing.T) {
	const (
		mit  = "The MIT Licence (MIT)"
		bsd2 = "Redistribution and use in source and binary forms … materials provided with the distribution.\n\nTHIS SOFTWARE IS PROVIDED"
		bsd3 = "Redistribution and use in source and binary forms … may be used to endorse or\npromote products"
		gpl3 = "GNU GENERAL PUBLIC LICENSE\n   Version 3, 29 June 2007 … use the GNU Lesser General Public License instead"
	)
	for _, c := range []struct {
		declared, text string
		want           Verdict
	}{
		{"mit", mit, Agrees}, {"MIT", "MIT\n\nCopyright", Agrees}, {"MIT", "All rights reserved. Do not submit.", Differs},
		{"(Apache-2.0 OR MIT)", mit, Agrees}, {"Apache-2.0 AND MIT", mit, Differs}, {"BSD-3-Clause AND MIT", mit + bsd3, Agrees},
		{"BSD-2-Clause", bsd2, Agrees}, {"BSD-2-Clause", bsd3, Differs}, {"BSD-3-Clause", bsd2, Differs}, {"BSD License", bsd3, Agrees},
		{"GPL-3.0-or-later", gpl3, Agrees}, {"GPL-2.0-only", gpl3, Differs}, {"LGPL-3.0", gpl3, Differs}, {"AGPL-3.0", gpl3, Differs},
		{"GNU General Public License v3 or later (GPLv3+)", gpl3, Agrees}, {"GPL-2.0-or-later", gpl3, Agrees},
		{"Apache-2.0 WITH LLVM-exception", "Apache License", Agrees},
		{"UNLICENSED", mit, Differs}, {"UNLICENSED", "Proprietary", Unknown}, {"EUPL-1.2", "Some text", Unknown},
	} {
		if got := Compare(c.declared, c.text); got != c.want {
			t.Errorf("Compare(%q, %q) = %d, want %d", c.declared, c.text, got, c.want)
		}
	}
}
