package fault

// The reasons of the registry, uploads and training.
const (
	UnknownAsset Reason = "UNKNOWN_ASSET"
	UnknownJob   Reason = "UNKNOWN_JOB"
	Conflict     Reason = "CONFLICT"
	NotOwner     Reason = "NOT_OWNER"
)
