package git

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
)

// Blobs hands take the content of each blob in turn. It need not read to the end.
func (r *Repository) Blobs(ctx context.Context, ids []string, take func(id string, content io.Reader) error) error {
	if len(ids) == 0 {
		return nil
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	command := r.command(running, "cat-file", "--batch", "--buffer")
	command.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	pipe, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		err = readBlobs(bufio.NewReader(pipe), ids, take)
		stop()
		_ = command.Wait() // All that it had to say has been read.
	}
	if err != nil {
		// Not wrapped, as in run.
		return cmp.Or(ctx.Err(), fmt.Errorf("git cat-file failed: %s", err.Error()))
	}
	return nil
}

func readBlobs(output *bufio.Reader, ids []string, take func(id string, content io.Reader) error) error {
	for _, id := range ids {
		header, _ := output.ReadString('\n')
		var size int64
		_, err := fmt.Sscanf(header, id+" blob %d", &size)
		if err != nil {
			return fmt.Errorf("the object %.12s is not in this clone", id)
		}
		content := io.LimitReader(output, size)
		err = take(id, content)
		if err != nil {
			return err
		}
		// A line break follows each blob.
		_, err = io.Copy(io.Discard, io.MultiReader(content, io.LimitReader(output, 1)))
		if err != nil {
			return err
		}
	}
	return nil
}

// Message gives that of a commit.
func (r *Repository) Message(ctx context.Context, commit string) (string, error) {
	object, err := r.run(ctx, nil, "cat-file", "commit", commit)
	_, message, _ := strings.Cut(object, "\n\n")
	return message, err
}

// Independent leaves out the commits that are ancestors of others.
func (r *Repository) Independent(ctx context.Context, commits []string) ([]string, error) {
	if len(commits) < 2 {
		return commits, nil
	}
	output, err := r.run(ctx, nil, append([]string{"merge-base", "--independent"}, commits...)...)
	return strings.Fields(output), err
}

// Ignored lists the ignored files that are there. A folder that is ignored whole stands for all in it.
func (r *Repository) Ignored(ctx context.Context) ([]string, error) {
	output, err := r.run(ctx, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return records(output), err
}
