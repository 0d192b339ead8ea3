// Locate prints the folder of the Postgres that Waypost would use, or fails if there is none.
// The install script asks it, and so needs no search of its own.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/waypost/waypost/internal/postgres"
)

func main() {
	bin, err := postgres.Locate(context.Background())
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(bin)
}
