package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// hostHeadStart is how long the host that answered last has to answer again before the others are tried beside it.
const hostHeadStart = 250 * time.Millisecond

// ErrStandby means that the database takes no writes, as in the middle of a failover.
var ErrStandby = errors.New("the database is a standby, not the primary")

// multiHostConnector connects to the first of a URL's hosts that gives a usable connection. pgx itself tries the hosts
// strictly in order, so a first host that has fallen silent would use up the time of every attempt.
type multiHostConnector struct {
	// connectors has one entry for each host.
	connectors []driver.Connector
	// lastGood is the index of the host that gave the last connection.
	lastGood atomic.Int64
}

func newMultiHostConnector(config *pgx.ConnConfig, needsPrimary bool) *multiHostConnector {
	beforeConnect := stdlib.OptionBeforeConnect(watchCommits)
	afterConnect := stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		if err := inspectConnection(ctx, conn, needsPrimary); err != nil {
			return errors.Join(err, conn.Close(ctx))
		}
		speedUpArrays(conn.TypeMap())
		return nil
	})

	var connectors []driver.Connector
	for _, hostConfig := range splitByHost(config) {
		connectors = append(connectors, stdlib.GetConnector(*hostConfig, beforeConnect, afterConnect))
	}
	return &multiHostConnector{connectors: connectors}
}

// hostEntries lists every host of a configuration. A host that is tried with and without TLS has two entries.
func hostEntries(config *pgx.ConnConfig) []*pgconn.FallbackConfig {
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	return append([]*pgconn.FallbackConfig{first}, config.Fallbacks...)
}

// splitByHost returns one configuration for each host and port.
func splitByHost(config *pgx.ConnConfig) []*pgx.ConnConfig {
	var configs []*pgx.ConnConfig
	for _, entry := range hostEntries(config) {
		i := slices.IndexFunc(configs, func(earlier *pgx.ConnConfig) bool {
			return earlier.Host == entry.Host && earlier.Port == entry.Port
		})
		if i >= 0 {
			configs[i].Fallbacks = append(configs[i].Fallbacks, entry)
			continue
		}

		hostConfig := config.Copy()
		hostConfig.Host = entry.Host
		hostConfig.Port = entry.Port
		hostConfig.TLSConfig = entry.TLSConfig
		hostConfig.Fallbacks = nil
		configs = append(configs, hostConfig)
	}
	return configs
}

// Driver implements driver.Connector.
func (c *multiHostConnector) Driver() driver.Driver { return c.connectors[0].Driver() }

// connectResult is the outcome of the attempt on one host.
type connectResult struct {
	host int
	conn driver.Conn
	err  error
}

// Connect tries the host that answered last, and all others too once that one has failed or used up its head start.
// It returns the first connection that is made, or the errors of all hosts.
func (c *multiHostConnector) Connect(ctx context.Context) (driver.Conn, error) {
	if len(c.connectors) == 1 {
		return c.connectors[0].Connect(ctx)
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	returned := make(chan struct{})
	defer close(returned)

	preferred := int(c.lastGood.Load())
	preferredFailed := make(chan struct{})
	results := make(chan connectResult)
	for host, connector := range c.connectors {
		go func() {
			if host != preferred {
				select {
				case <-preferredFailed:
				case <-time.After(hostHeadStart):
				case <-returned:
					return
				}
			}

			conn, err := connector.Connect(ctx)
			select {
			case results <- connectResult{host: host, conn: conn, err: err}:
			case <-returned:
				if err == nil {
					_ = conn.Close() // Another host was quicker.
				}
			}
		}()
	}

	var errs []error
	for range c.connectors {
		result := <-results
		if result.err == nil {
			c.lastGood.Store(int64(result.host))
			return result.conn, nil
		}

		errs = append(errs, result.err)
		if result.host == preferred {
			close(preferredFailed)
		}
	}
	return nil, errors.Join(errs...)
}

// isDirect is a key in a connection's custom data. Its value is true if the connection reaches Postgres itself rather
// than a pooler, and can therefore keep named statements.
const isDirect = "direct"

// inspectConnection refuses a new connection that Waypost cannot use, and notes whether it goes through a pooler.
func inspectConnection(ctx context.Context, conn *pgx.Conn, needsPrimary bool) error {
	var backendPID uint32
	var isStandby bool
	err := conn.QueryRow(ctx, "SELECT pg_backend_pid(), pg_is_in_recovery()").Scan(&backendPID, &isStandby)
	if err != nil {
		return err
	}
	if isStandby && needsPrimary {
		return ErrStandby
	}

	// A pooler greets its client with a process id of its own making.
	pgConn := conn.PgConn()
	pgConn.CustomData()[isDirect] = backendPID == pgConn.PID()

	// A pooler can also drop the start-up parameters that Open has set.
	hasStandardStrings := pgConn.ParameterStatus("standard_conforming_strings") == "on"
	if !hasStandardStrings || pgConn.ParameterStatus("client_encoding") != "UTF8" {
		return errors.New("the connection needs standard_conforming_strings=on and client_encoding=UTF8")
	}
	return nil
}
