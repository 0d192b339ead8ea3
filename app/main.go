// Command app is Waypost's admin app, compiled to WebAssembly and served under /admin/.
// It reaches the server only through the public GraphQL API.
package main

import "github.com/maxence-charriere/go-app/v10/pkg/app"

func main() {
	app.RunWhenOnBrowser()
}
