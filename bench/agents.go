package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// browserAgents are the headers of common browsers, at the given major version. All are people's, which cost the most to count.
func browserAgents(version int) []string {
	return []string{
		fmt.Sprintf("Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Safari/537.36", version),
		fmt.Sprintf("Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Safari/537.36 Edg/%[1]d.0.0.0", version),
		fmt.Sprintf("Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Safari/537.36", version),
		fmt.Sprintf("Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/%d.0.0.0 Mobile Safari/537.36", version),
		fmt.Sprintf("Mozilla/5.0 (X11; Linux x86_64; rv:%d.0) Gecko/20100101 Firefox/%[1]d.0", version),
		fmt.Sprintf("Mozilla/5.0 (iPhone; CPU iPhone OS 17_%d like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.%[1]d Mobile/15E148 Safari/604.1", version%8),
	}
}

func (r *rig) agentsFile() string { return filepath.Join(r.dir, "agents") }

func (r *rig) writeAgents() error {
	var agents []string
	for version := 110; r.agents == "" && version <= 140; version++ {
		agents = append(agents, browserAgents(version)...)
	}
	if r.agents != "" {
		text, err := os.ReadFile(r.agents)
		if err != nil {
			return err
		}
		rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		for _, row := range rows {
			if len(row) == 2 && row[0] == "human" {
				agents = append(agents, row[1])
			}
		}
		if len(agents) == 0 {
			return errors.Join(fmt.Errorf("%s has no row of the form human,AGENT", r.agents), err)
		}
	}
	return os.WriteFile(r.agentsFile(), []byte(strings.Join(agents, "\n")), 0o600)
}
