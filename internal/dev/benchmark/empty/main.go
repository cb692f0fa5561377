// Empty does nothing. The benchmark measures against the time that this takes.
package main

func main() {}
