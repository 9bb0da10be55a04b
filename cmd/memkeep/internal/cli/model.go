package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/memkeep/memkeep/workspace"
)

func (a *app) modelCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "model",
		Short: "Get the model that finds learnings by meaning",
		Long: `With the model, search also finds a learning that shares no word with the query, and decay spares what resembles
an open project. It runs on this machine. To use an OpenAI-compatible server instead, set MEMKEEP_EMBEDDINGS_URL,
and MEMKEEP_EMBEDDINGS_MODEL and MEMKEEP_EMBEDDINGS_KEY if it needs them.`,
		Example: "  memkeep model pull\n  memkeep model status",
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "pull [FOLDER]",
		Short: "Download all-MiniLM-L6-v2 (91 MB) into your cache",
		Long: `Download all-MiniLM-L6-v2 from Hugging Face, or from the mirror in HF_ENDPOINT, and check its checksums.
An interrupted pull carries on where it stopped. With a FOLDER, copy model.safetensors and vocab.txt from there.`,
		Example: "  memkeep model pull\n  memkeep model pull /mnt/models/all-MiniLM-L6-v2",
		Args:    cobra.MaximumNArgs(1),
		RunE:    a.pullModel,
	}, &cobra.Command{
		Use:     "status",
		Short:   "Check the model, and count the learnings that have a vector",
		Example: "  memkeep model status",
		RunE:    a.modelStatus,
	})
	return cmd
}

func (a *app) pullModel(cmd *cobra.Command, args []string) error {
	bar := a.progress("pulling the model")
	opts := workspace.PullOptions{Progress: bar.update}
	if len(args) > 0 {
		opts.Folder = args[0]
	}
	pulled, err := workspace.PullModel(cmd.Context(), opts)
	bar.clear()
	if err != nil {
		return err
	}
	return a.print(pulled, func() {
		if !pulled.Fetched {
			a.printf("%s is already in %s\n", pulled.Model, pulled.Path)
			return
		}
		a.printf("pulled %s into %s\n", pulled.Model, pulled.Path)
		a.notef("%s\n", fillAdvice)
	})
}

const fillAdvice = "`memkeep watch` computes the vectors in the background; `memkeep search-memory --vector QUERY` does so at once"

func (a *app) modelStatus(cmd *cobra.Command, _ []string) error {
	var status workspace.ModelStatus
	w, err := a.open()
	if err == nil {
		status, err = w.ModelStatus(cmd.Context())
	} else if errors.Is(err, workspace.ErrNoWorkspace) && a.dir == "" {
		status = workspace.CheckModel(cmd.Context(), nil)
		err = nil
	}
	if err != nil {
		return err
	}
	return a.print(status, func() {
		a.printf("model     %s\n", cmp.Or(status.Model, "the server's own"))
		if status.Endpoint != "" {
			a.printf("endpoint  %s\n", status.Endpoint)
		} else if status.Path != "" {
			a.printf("folder    %s\n", status.Path)
		}
		a.printf("state     %s\n", cmp.Or(status.Problem, "ready"))
		if v := status.Vectors; v != nil {
			a.printf("vectors   %d of %s\n", v.Cached, plural(v.Cached+v.Missing, "learning"))
			if v.Missing > 0 {
				a.notef("%s\n", fillAdvice)
			}
		}
	})
}
