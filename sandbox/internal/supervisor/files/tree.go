// Package files keeps the writable folders of a box, and puts them back after each job.
package files
