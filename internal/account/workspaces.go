package account

import (
	"context"

	"github.com/waypost/waypost/internal/access"
	"github.com/waypost/waypost/internal/api"
	"github.com/waypost/waypost/internal/store"
	"github.com/waypost/waypost/models"
)

// CreateWorkspaceInput describes a new workspace.
type CreateWorkspaceInput struct {
	Name           string
	IdempotencyKey *string
}

// CreateWorkspace makes a workspace with a first key, and returns it with that key's secret.
// If the caller is an account, it becomes the workspace's owner.
func (s *Service) CreateWorkspace(
	ctx context.Context,
	caller access.Caller,
	input CreateWorkspaceInput,
) (*models.Workspace, string, error) {
	if err := caller.NeedsInstanceOwner("make a workspace"); err != nil {
		return nil, "", err
	}
	name, err := checkName(input.Name)
	if err != nil {
		return nil, "", err
	}

	type answer = access.WithSecret[models.Workspace]
	fingerprint := api.NewFingerprint("create workspace").With("name", name)
	request := access.Request{Key: input.IdempotencyKey, Input: fingerprint}
	created, err := access.TransactWithAnswer(ctx, s.access, caller, request,
		func(ctx context.Context, tx *access.Tx) (answer, error) {
			count, err := tx.CountWorkspaces(ctx)
			if err != nil {
				return answer{}, err
			}
			if count >= models.MaxWorkspaces {
				return answer{}, api.Invalidf("name",
					"would be one workspace too many; the limit is %d", models.MaxWorkspaces)
			}

			workspace, err := tx.AddWorkspace(ctx, name)
			if err != nil {
				return answer{}, err
			}
			tx.RecordIn(store.InstanceLog, models.AuditWorkspaceCreated, name, "")
			tx.RecordIn(workspace.ID, models.AuditWorkspaceCreated, name, "")

			_, secret, err := addKey(ctx, tx, store.APIKey{
				WorkspaceID: workspace.ID,
				Name:        firstKeyName,
				Scopes:      []models.Scope{models.ScopeAdmin},
			})
			if err != nil {
				return answer{}, err
			}

			if caller.AccountID() != 0 {
				account, err := requireAccount(ctx, tx, caller.AccountID())
				if err != nil {
					return answer{}, err
				}
				if err := addMember(ctx, tx, workspace.ID, account, models.RoleOwner); err != nil {
					return answer{}, err
				}
			}
			return answer{Node: PresentWorkspace(workspace), Secret: secret}, nil
		})
	return created.Node, created.Secret, err
}

// RenameWorkspace changes the name of the caller's workspace.
func (s *Service) RenameWorkspace(
	ctx context.Context,
	caller access.Caller,
	name string,
	idempotencyKey *string,
) (*models.Workspace, error) {
	if err := caller.Needs(models.ScopeAdmin); err != nil {
		return nil, err
	}
	name, err := checkName(name)
	if err != nil {
		return nil, err
	}

	request := access.Request{Key: idempotencyKey, Input: api.NewFingerprint("rename workspace").With("name", name)}
	return access.TransactWithAnswer(ctx, s.access, caller, request,
		func(ctx context.Context, tx *access.Tx) (*models.Workspace, error) {
			workspace, err := requireWorkspace(ctx, tx, caller.WorkspaceID(), "name")
			if err != nil {
				return nil, err
			}
			if workspace.Name == name {
				return PresentWorkspace(workspace), nil
			}

			if err := tx.RenameWorkspace(ctx, workspace.ID, name); err != nil {
				return nil, err
			}
			tx.Record(models.AuditWorkspaceRenamed, name, "from "+workspace.Name)

			workspace.Name = name
			return PresentWorkspace(workspace), nil
		})
}

// Workspaces reads a page of all workspaces of the instance, newest first.
func (s *Service) Workspaces(
	ctx context.Context,
	caller access.Caller,
	first *int,
	after *string,
) (*api.Page[*models.WorkspaceSummary], error) {
	if err := caller.NeedsInstanceOwner("list workspaces"); err != nil {
		return nil, err
	}

	present := func(workspace *store.Workspace) (int64, *models.WorkspaceSummary) {
		return int64(workspace.ID), &models.WorkspaceSummary{
			Workspace:   PresentWorkspace(workspace),
			LinkCount:   workspace.LinkCount,
			MemberCount: workspace.MemberCount,
		}
	}
	return api.PageByID(ctx, s.db, first, after, present, s.db.Store.Workspaces)
}

// DeleteWorkspaceInput names a workspace both by id and by name, as a guard against a slip.
type DeleteWorkspaceInput struct {
	ID             string
	Name           string
	IdempotencyKey *string
}

// DeleteWorkspace ends a workspace's keys, memberships, invitations and webhooks at once.
// It then purges the links for a few seconds, and leaves the rest to the background.
func (s *Service) DeleteWorkspace(ctx context.Context, caller access.Caller, input DeleteWorkspaceInput) error {
	if err := caller.NeedsInstanceOwner("delete a workspace"); err != nil {
		return err
	}

	workspaceID := api.ParseWorkspaceID(input.ID)
	fingerprint := api.NewFingerprint("delete workspace").With("id", input.ID).With("name", input.Name)
	request := access.Request{Key: input.IdempotencyKey, Input: fingerprint}
	err := s.access.Transact(ctx, caller, request, func(ctx context.Context, tx *access.Tx) error {
		workspace, err := requireWorkspace(ctx, tx, workspaceID, "id")
		if err != nil {
			return err
		}
		if workspace.ID == store.DefaultWorkspace {
			return api.Invalidf("id", "names the default workspace, which cannot be deleted")
		}
		if workspace.Name != input.Name {
			return api.Invalidf("name", "is not that of the workspace")
		}

		tx.RecordIn(store.InstanceLog, models.AuditWorkspaceDeleted, workspace.Name, "")
		return tx.DeleteWorkspace(ctx, workspace.ID)
	})
	if err != nil {
		return err
	}

	// The workspace is deleted even if a step fails. The background then takes over.
	_ = s.purgeFor(ctx, workspaceID, purgeTimeout)
	return nil
}

// requireWorkspace reads a workspace. If there is none, it fails with NotFound about the given input field.
func requireWorkspace(
	ctx context.Context,
	tx *access.Tx,
	id models.WorkspaceID,
	field string,
) (*store.Workspace, error) {
	workspace, err := tx.Workspace(ctx, id)
	if err != nil {
		return nil, err
	}
	if workspace == nil {
		return nil, WorkspaceNotFound(field)
	}
	return workspace, nil
}

// WorkspaceNotFound is the error for an input field that names no workspace.
func WorkspaceNotFound(field string) *models.Error {
	return models.Errorf(models.NotFound, field, "%s names no workspace", field)
}

// PresentWorkspace turns a stored workspace into what the API shows.
func PresentWorkspace(workspace *store.Workspace) *models.Workspace {
	return &models.Workspace{
		ID:        api.FormatID(workspace.ID),
		Name:      workspace.Name,
		IsDefault: workspace.ID == store.DefaultWorkspace,
		CreatedAt: workspace.CreatedAt,
	}
}
