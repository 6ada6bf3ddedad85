// Package home says where medrel keeps its state when the user does not.
package home

import (
	"errors"
	"path/filepath"

	"github.com/adrg/xdg"
)

// Default returns the folder "medrel" in the user's data folder. It does not
// create it.
func Default() (string, error) {
	// xdg takes "/" as the home of a user who has none.
	if !filepath.IsAbs(xdg.DataHome) || xdg.Home == "/" && xdg.DataHome == "/.local/share" {
		return "", errors.New("this user has no home folder: set MEDREL_HOME to the folder where medrel may keep its state")
	}
	return filepath.Join(xdg.DataHome, "medrel"), nil
}
