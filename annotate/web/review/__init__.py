"""The reviewer's pages, and the page where raters reply to reviewers."""
