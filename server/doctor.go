package server

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"

	"github.com/waypost/waypost/server/internal/doctor"
)

// Diagnose looks for mistakes in the set-up that Run would use, and changes nothing.
// logErr is what is wrong with the log's settings, if anything. variables are the names of those that Waypost reads.
func Diagnose(ctx context.Context, config Config, logErr error, variables []string) doctor.Report {
	// A wrong setting is one finding among others, so the checks go on with the settings that could be read.
	s := &settings{Config: config}
	listen, settingsErr := s.checkWithoutListening()
	isRunning, lockErr := isDataDirInUse(s.DataDir)

	checkInstance := func(id int64) error {
		history, err := readFolderHistory(s.DataDir)
		if err != nil {
			return err
		}
		return history.check(id)
	}
	return doctor.Examine(ctx, doctor.SetUp{
		SettingsError:   cmp.Or(settingsErr, logErr),
		Environment:     os.Environ(),
		KnownVariables:  variables,
		DataDir:         s.DataDir,
		ManagedDir:      managedDir(s.DataDir),
		JournalDir:      journalDir(s.DataDir),
		JournalBytes:    s.JournalMiB << 20,
		IsRunning:       isRunning,
		LockError:       lockErr,
		CheckInstance:   checkInstance,
		DatabaseURL:     s.DatabaseURL,
		ReadDatabaseURL: s.ReadDatabaseURL,
		Connections:     s.maxConnections(),
		Listen:          listen,
		HasOwnHTTPS:     s.authority != nil,
		GeoIPDB:         s.GeoIPDB,
		Base:            s.base,
		Proxies:         s.proxies,
	})
}

// checkWithoutListening finds the errors in the settings that Run would find, but takes no port.
// It returns the address for plain HTTP.
func (s *settings) checkWithoutListening() (*net.TCPAddr, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	plain, err := net.ResolveTCPAddr("tcp", s.Listen)
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_LISTEN: %w", err)
	}
	if err := s.setDefaultBase(plain); err != nil {
		return nil, err
	}
	if s.authority == nil {
		return plain, nil
	}

	secure, err := net.ResolveTCPAddr("tcp", s.HTTPS.HTTPSListen)
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_HTTPS_LISTEN: %w", err)
	}
	if addressesCollide(plain, secure) {
		return nil, fmt.Errorf("WAYPOST_HTTPS_LISTEN and WAYPOST_LISTEN both have port %d", plain.Port)
	}
	return plain, nil
}

func addressesCollide(a, b *net.TCPAddr) bool {
	if a.Port == 0 || a.Port != b.Port {
		return false
	}
	isWildcard := func(ip net.IP) bool { return ip == nil || ip.IsUnspecified() }
	return a.IP.Equal(b.IP) || isWildcard(a.IP) || isWildcard(b.IP)
}
