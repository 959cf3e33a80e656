package store

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
)

const (
	minPassword = 8 // characters
	maxPassword = 1024

	// costFormat starts a hash in the PHC string format. Each hash carries its
	// own cost, so the default can rise without locking anyone out.
	costFormat = "$argon2id$v=19$m=%d,t=%d,p=1$"
)

type cost struct{ memoryKiB, passes uint32 }

var defaultCost = cost{memoryKiB: 19 << 10, passes: 2}

// hashing lets one hash run at a time, so that a flood of sign-ins takes
// neither the memory nor the cores that mail needs.
var hashing sync.Mutex

func (c cost) hash(password string, salt []byte) string {
	hashing.Lock()
	defer hashing.Unlock()
	key := argon2.IDKey([]byte(password), salt, c.passes, c.memoryKiB, 1, 32)
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(costFormat, c.memoryKiB, c.passes) + encode(salt) + "$" + encode(key)
}

func hashPassword(password string) (string, error) {
	if n := utf8.RuneCountInString(password); n < minPassword || n > maxPassword {
		return "", InputError(fmt.Sprintf("a password has %d to %d characters", minPassword, maxPassword))
	}
	return defaultCost.hash(password, []byte(rand.Text())), nil
}

// checkPassword takes as long without a hash as with one, so that its speed
// does not tell which accounts exist.
func checkPassword(hash, password string) bool {
	var c cost
	var salt []byte
	var rest string
	_, err := fmt.Sscanf(hash, costFormat+"%s", &c.memoryKiB, &c.passes, &rest)
	if err == nil {
		encoded, _, _ := strings.Cut(rest, "$")
		salt, err = base64.RawStdEncoding.DecodeString(encoded)
	}
	if err != nil || c.passes == 0 {
		c = defaultCost
	}
	return subtle.ConstantTimeCompare([]byte(c.hash(password, salt)), []byte(hash)) == 1
}
