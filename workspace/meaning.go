package workspace

import (
	"context"
	"os"

	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/doctor"
	"github.com/memkeep/memkeep/workspace/internal/embed"
	"github.com/memkeep/memkeep/workspace/internal/semantic"
)

// ModelStatus says which model search by meaning uses, and whether it works.
type ModelStatus struct {
	Model string `json:"model"`
	// Ready is true if the model's checksums are right, or its endpoint answers. If not, Problem says why.
	Ready   bool   `json:"ready"`
	Problem string `json:"problem,omitempty"`
	// Path is the folder of the built-in model. With an Endpoint, that model is not used.
	Path     string `json:"path,omitempty"`
	Endpoint string `json:"endpoint,omitempty"`
	// Vectors is set by [Workspace.ModelStatus] if the model is ready.
	Vectors *VectorCounts `json:"vectors,omitempty"`
}

// VectorCounts is how many learnings can be found by meaning, and how many not yet.
type VectorCounts struct {
	Cached  int `json:"cached"`
	Missing int `json:"missing"`
}

// PullOptions changes what [PullModel] does.
type PullOptions struct {
	// Folder holds a copy of the model to use instead of a download.
	Folder string
	// Progress, if set, is told of the bytes fetched.
	Progress func(done, total int64)
	// Getenv replaces os.Getenv.
	Getenv func(name string) string
}

// Pulled is the result of [PullModel].
type Pulled struct {
	Model string `json:"model"`
	Path  string `json:"path"`
	// Fetched is false if the model was there already.
	Fetched bool `json:"fetched"`
}

// PullModel puts all-MiniLM-L6-v2 in the user's cache, where every workspace finds it. It is the only operation that
// downloads anything. It carries on where an interrupted one stopped.
func PullModel(ctx context.Context, opts PullOptions) (Pulled, error) {
	if opts.Progress == nil {
		opts.Progress = func(int64, int64) {}
	}
	settings := modelSettings(opts.Getenv)
	fetched, err := settings.Pull(ctx, opts.Folder, opts.Progress)
	if err != nil {
		hint := "run it again to carry on; HF_ENDPOINT names a mirror, and `memkeep model pull FOLDER` takes a copy"
		if opts.Folder != "" {
			hint = "the folder needs model.safetensors and vocab.txt of sentence-transformers/" + embed.ModelName
		}
		return Pulled{}, access.Fail(nil, hint, "pull the model: %w", err)
	}
	return Pulled{embed.ModelName, settings.Dir, fetched}, nil
}

// CheckModel checks the model that the environment chooses. A nil getenv means os.Getenv.
func CheckModel(ctx context.Context, getenv func(name string) string) ModelStatus {
	return checkModel(ctx, modelSettings(getenv), "")
}

func checkModel(ctx context.Context, settings embed.Settings, vectorsDir string) ModelStatus {
	status := ModelStatus{Model: embed.ModelName, Path: settings.Dir}
	var err error
	if settings.URL == "" {
		err = settings.Verify()
	} else {
		status = ModelStatus{Model: settings.Model}
		status.Endpoint, err = settings.Ping(ctx, vectorsDir)
	}
	status.Ready = err == nil
	if err != nil {
		status.Problem = Printable(err.Error() + "; " + semantic.Remedy(settings))
	}
	return status
}

// ModelStatus is [CheckModel] with the counts of this workspace's vectors.
func (w *Workspace) ModelStatus(ctx context.Context) (ModelStatus, error) {
	status := checkModel(ctx, modelSettings(w.access.Getenv), semantic.VectorsDir(w.access))
	if !status.Ready {
		return status, nil
	}
	cached, missing, err := semantic.Count(w.access)
	status.Vectors = &VectorCounts{Cached: cached, Missing: missing}
	return status, err
}

func modelSettings(getenv func(string) string) embed.Settings {
	if getenv == nil {
		getenv = os.Getenv
	}
	return embed.FromEnvironment(getenv)
}

func examineModel(ctx context.Context, e *doctor.Exam) string {
	status := CheckModel(ctx, e.Access.Getenv)
	files, _ := os.ReadDir(status.Path)
	switch {
	case status.Ready:
	case status.Endpoint == "" && len(files) == 0:
		return "none, so search goes by words; `memkeep model pull` adds search by meaning"
	case status.Endpoint == "":
		e.Report(doctor.Warning, "memkeep model pull", "%s", status.Problem)
	default:
		e.Report(doctor.Warning, "start the endpoint, then: memkeep model status", "%s", status.Problem)
	}
	return status.Model + " is ready"
}
