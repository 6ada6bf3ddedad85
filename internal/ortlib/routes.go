package ortlib

// A route is a package of Microsoft's that holds the library, and the command
// that downloads it into the working folder without running any of it.
type route struct {
	// programs are the names that the client goes by.
	programs []string
	args     []string
	// archive matches the name of the download.
	archive string
	// library is the library's path in the archive, and sum its hex SHA-256.
	library, sum string
}

// routes are tried in order. Microsoft publishes this release for no Intel Mac.
var routes = map[string][]route{
	"linux-amd64": {
		npm("linux/x64/libonnxruntime.so.1", "ffb75a925ba05e47b235bb66e3e3911714a80b328a9c9425539feb204aa32a23"),
		pip("manylinux_2_28_x86_64", "libonnxruntime.so."+Version, "c902c70b3003c0e99fada202f37478c515ae9bba7944c2b2abd0017bae0c82ed"),
	},
	"linux-arm64": {
		npm("linux/arm64/libonnxruntime.so.1", "1f549d46250b005580b597f4164984aaf75b3bcb9f3aeb07c7f8a8fe60b23c76"),
		pip("manylinux_2_28_aarch64", "libonnxruntime.so."+Version, "8a218e1e446880131115c368ec7005969a5022af9a15a26173de648fef0b7789"),
	},
	"darwin-arm64": {
		npm("darwin/arm64/libonnxruntime.1.dylib", "685d2be5dba1309c89d3a5324b7fd06a5c42f1a61bfea32d14c4cc28d072121d"),
		pip("macosx_14_0_arm64", "libonnxruntime."+Version+".dylib", "b46713ea6a25a5227541c21001f6422c1ccdeaecc369aa026a61b752520325c3"),
	},
}

func npm(library, sum string) route {
	return route{
		programs: []string{"npm"},
		args:     []string{"pack", "--ignore-scripts", "--loglevel=error", "--pack-destination=.", "onnxruntime-node@" + Version},
		archive:  "*.tgz",
		library:  "package/bin/napi-v6/" + library,
		sum:      sum,
	}
}

// pip asks for one wheel whatever the machine's Python: the library in it uses none.
func pip(wheelPlatform, library, sum string) route {
	return route{
		programs: []string{"pip3", "pip"},
		args: []string{
			"download", "--quiet", "--disable-pip-version-check", "--no-deps", "--only-binary=:all:", "--dest=.",
			"--implementation=cp", "--python-version=3.12", "--platform=" + wheelPlatform, "onnxruntime==" + Version,
		},
		archive: "*.whl",
		library: "onnxruntime/capi/" + library,
		sum:     sum,
	}
}
