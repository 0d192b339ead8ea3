package tag

// AnswerAfterOneStep makes each call that renames, merges or deletes tags run out of time in its first transaction.
func (s *Service) AnswerAfterOneStep() { s.retagTimeLimit = 0 }
