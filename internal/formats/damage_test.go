package formats_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/medrel/medrel/internal/formats"
)

func TestADamagedFileGivesADocumentOrACause(t *testing.T) {
	bioc, _ := write(t, "bioc", recordDocument(), nil)
	jsonl, _ := write(t, "jsonl", recordDocument(), nil)
	for _, whole := range []string{
		record, bioc, jsonl, i2b2File, "id,text\n1,\"a\nb\"\n", "<p>a<br>b</p>", "T1\tA 0 1;2 3\ta b\nE1\tA:T1\nR1\tB Arg1:E1 Arg2:T1\n*\tO E1 T1\nN1\tR T1 A:1\ta\n",
		message("MDM^T02", "8859/1", "PID|1||7^^^S", "TXA|1|||2030", `OBX|1|TX|||a\X41\~b`, "OBX|2|ED|||^TEXT^^Base64^YQ=="),
		`{"resourceType":"Bundle","entry":[{"resource":{"resourceType":"DocumentReference","content":[{"attachment":{"data":"YQ=="}}]}}]}`,
		`<XMI><EVENT id="1" begin="0" end="1" TLINK="2"/><EVENTTLINKLink id="2" target="1"/><Sofa sofaString="é"/></XMI>`,
	} {
		check(t, func(t *rapid.T) {
			for range 5 {
				at := upTo(t, len(whole))
				file := whole[:at] + pick(t, "", "\xff", "\n", "9", "-", `"`, "<", "|", "\t", "}") + whole[min(at+upTo(t, 3)*upTo(t, 9), len(whole)):]
				docs, errs := read(file, formats.ReadOptions{TextOptional: strings.HasPrefix(whole, "T1")})
				require.NotZero(t, len(docs)+len(errs), file)
				for _, doc := range docs {
					_, err := proto.Marshal(doc)
					require.NoError(t, err, "%q", file)
				}
			}
		})
	}
}
