from playwright.sync_api import expect


def test_a_link_signs_in_once_and_leaves_the_address(stranger, project):
    link = project.ok("POST", "/v1/sign-in-links")["path"]
    page = stranger.open(link)
    stranger.sees("Through the gateway")
    assert "token" not in page.url

    stranger.expects_error("401")
    stranger.press("Sign out")
    stranger.sees("or give a key")
    page.goto(link)
    stranger.sees("has been used or has expired")
    assert stranger.barriers() == []


def test_a_key_signs_in_to_the_view_that_was_asked_for_and_is_not_kept(stranger, project):
    page = stranger.open("/sources")
    stranger.field("Key").fill(project.key)
    stranger.press("Sign in")

    stranger.sees("No stored sources")
    assert project.key not in page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie])")


def test_a_shared_address_is_where_a_link_signs_in_to(stranger, project):
    page = stranger.open("/jobs?decision=blocked")
    stranger.sees("or give a key")

    page.goto(project.ok("POST", "/v1/sign-in-links")["path"])

    stranger.sees("No job matches")
    expect(page).to_have_url("/jobs?decision=blocked")


def test_revoking_the_last_admin_key_takes_a_warning_that_shows_the_way_back(user, project):
    user.expects_error("401")
    user.open("/settings/keys")
    user.press("Revoke")
    user.sees("the project's last admin key")
    user.sees(f"--scope admin --project {project.id}")
    user.press("Revoke it")
    assert project.get("/v1/project").is_success

    user.field("Lock me out anyway").check()
    user.press("Revoke it")
    user.sees("No key that works?")


def test_revoking_its_key_signs_a_browser_out(user, project):
    user.expects_error("401")
    [key] = project.ok("GET", "/v1/keys")["items"]
    project.ok("DELETE", f"/v1/keys/{key['id']}")

    user.open("/")
    user.sees("or give a key")


def test_the_chosen_theme_outlasts_a_reload(user):
    user.open("/")
    user.press("Dark")
    user.page.reload()
    expect(user.page.locator("html")).to_have_css("color-scheme", "dark")


def test_a_view_says_when_the_server_is_gone_and_recovers(user):
    user.expects_error("ERR_FAILED")
    user.page.route("**/v1/sources*", lambda route: route.abort())
    user.open("/sources")
    user.sees("The server cannot be reached.")

    user.page.unroute("**/v1/sources*")
    user.press("Try again")
    user.sees("No stored sources")
