// rclone with only what the provider uses. conda-forge has no version that keeps a restic client inside its repository.
package main

import (
	_ "github.com/rclone/rclone/backend/local"
	_ "github.com/rclone/rclone/backend/s3"
	"github.com/rclone/rclone/cmd"
	_ "github.com/rclone/rclone/cmd/moveto"
	_ "github.com/rclone/rclone/cmd/serve/restic"
)

func main() {
	cmd.Main()
}
