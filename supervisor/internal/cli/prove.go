package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"repoatlas/shared/refusal"
	"repoatlas/supervisor/internal/research"
	"repoatlas/supervisor/internal/session"
)

const proveHelp = `Run a TypeScript or JavaScript function as it is at HEAD and as it is in the workspace, on every
combination of the given values, and compare what it returns or throws and what it leaves in its arguments.

Give one --domain for each parameter, by name or by position. Together they may hold 65,536 inputs.

  x=-128..127               integers, both ends included; 0n..9n for BigInts
  x=0.5,-0,NaN,null,"up"    literals, which may be mixed with ranges
  on=bool                   false and true
  xs=[0..3;0..4]            arrays of 0 to 4 elements, each 0 to 3; also Uint8Array[0..255;2]
  s=string["ab ";0..5]      strings of 0 to 5 of these characters
  p={x:0..9,y:0|1}          objects; [0..9,"a"|"b"] gives pairs

It exits 0 if the two are equal, 1 if they differ or equality cannot be shown, and 2 on bad input.`

func (a *app) proveCommand() *cobra.Command {
	request := research.Request{Action: "prove"}
	var outputs []string
	var timeout time.Duration
	command := &cobra.Command{
		Use:     "prove PATH#FUNCTION --domain NAME=VALUES...",
		Short:   "Check that a changed function equals the one at HEAD on every input of a finite domain",
		Long:    proveHelp,
		Example: "  repoatlas prove src/range.ts#clamp --domain x=-128..127 --domain hi=0..255",
		Args:    cobra.ExactArgs(1),
	}
	flags := command.Flags()
	flags.StringArrayVarP(&request.Domains, "domain", "d", nil, "one parameter's `NAME=VALUES`")
	flags.StringSliceVar(&outputs, "outputs", nil, "the `NAMES` of the arguments to compare after the call (default every array and object; \"\" for none)")
	flags.StringVar(&request.Base, "base", "", "the `REVISION` to compare with (default HEAD)")
	flags.DurationVar(&timeout, "timeout", 2*time.Minute, "the time limit of the whole comparison")

	command.RunE = a.withSession(func(ctx context.Context, s *session.Session, args []string) error {
		at := strings.LastIndexByte(args[0], '#')
		if at <= 0 || at == len(args[0])-1 {
			return refusal.BadInput("bad-usage", fmt.Sprintf("%.200q does not name a file and a function", args[0]), "write PATH#FUNCTION, such as src/range.ts#clamp")
		}
		request.Path, request.Function = args[0][:at], args[0][at+1:]
		if flags.Changed("outputs") {
			request.Outputs = new(append([]string{}, outputs...))
		}
		if flags.Changed("timeout") {
			request.Budget = &research.Budget{TimeoutMs: int(timeout.Milliseconds())}
		}
		ctx, erase := showProgress(ctx)
		reply, err := s.Research.Do(ctx, request)
		erase()
		if err != nil {
			return err
		}
		if err := a.print(reply, reply.ProofText()); err != nil || reply.Proof.Result == research.Pass {
			return err
		}
		return exitError(refusal.ExitNegative)
	})
	return command
}
