// Package version holds the product's version, which every binary shares.
package version

// Number is the release that this source is, or will become.
const Number = "0.1.0"
