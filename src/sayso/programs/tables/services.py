"""Programs that talk to forges, clusters, clouds and registries."""

from sayso.programs.records import ALL, DEPLOYS, PUBLISHES, READS, RECORDS, RUNS, WRITES, CommandPattern, Program
lazy from sayso.programs.handlers import containers, network

_CLOUD_READS = "list|describe|show|get|status|logs|info|version|whoami|ls"
_KUBECTL_CHANGES = (
    "apply|create|delete|replace|patch|edit|scale|autoscale|rollout|set|run|expose|label|annotate|drain|cordon"
    "|uncordon|taint"
)
_CONTAINER_READS = "ps|ls|images|logs|inspect|version|info|top|stats|history|port|diff|config"

PROGRAMS: tuple[Program, ...] = (
    Program(
        "gh glab",
        CommandPattern("api", RUNS, "gh api -X POST repos/a/b/issues", handler=lambda: network.handle_api),
        CommandPattern("search|status|help|version", READS, "gh search code a"),
        CommandPattern("browse", READS, "gh browse -n", when="-n --no-browser"),
        CommandPattern("* view|list|ls|status|diff|checks|watch|get|verify", READS, "gh pr -R a/b view 1"),
        CommandPattern("run|release download", WRITES, "gh run download 1 -D a -> a",
                       when="-D --dir", output_flags="-D --dir"),
        CommandPattern("pr checkout", RECORDS, "gh pr checkout 1"),
        CommandPattern("release create|upload|edit|delete", PUBLISHES, "gh release create v1"),
        CommandPattern("repo delete|archive", DEPLOYS, "gh repo delete a/b"),
        CommandPattern("workflow run", RUNS, "gh workflow run ci.yml", handler=lambda: network.handle_workflow),
        value_flags="-R --repo -X --method -f --raw-field -F --field -H --header -q --jq --input -t -b --body --title",
    ),
    Program(
        "kubectl oc",
        CommandPattern("get|describe|logs|top|explain|version|diff|api-resources|cluster-info|wait", READS,
                       "kubectl get po"),
        CommandPattern("kustomize", READS, "kubectl kustomize -o a -> a", output_flags="-o --output"),
        CommandPattern("rollout|config|auth status|history|view|current-context|get-contexts|can-i", READS,
                       "kubectl config view"),
        CommandPattern(_KUBECTL_CHANGES, DEPLOYS, "kubectl -n a apply -f b", handler=lambda: network.handle_dry_run),
        value_flags="-n --namespace --context --kubeconfig --cluster -f -o -l",
    ),
    Program(
        "helm helmfile",
        CommandPattern("list|ls|status|get|history|show|search|lint|template|version|diff", READS, "helm list",
                       output_flags="--output-dir"),
        CommandPattern("install|upgrade|uninstall|delete|rollback|apply|sync|destroy", DEPLOYS, "helm upgrade a b",
                       unless="--dry-run"),
        CommandPattern("push", PUBLISHES, "helm push a b"),
        value_flags="-n --namespace --kube-context -f -e",
    ),
    Program(
        "terraform tofu terragrunt",
        CommandPattern("fmt", READS, "terraform fmt -check", when="-check"),
        CommandPattern("fmt", WRITES, "terraform -chdir=a fmt -> a", writes=ALL, default_paths="."),
        CommandPattern("validate|show|output|version|graph", READS, "terraform validate"),
        CommandPattern("state|workspace list|show", READS, "terraform state list"),
        CommandPattern("apply|destroy|import|taint|state", DEPLOYS, "terraform apply -auto-approve"),
        CommandPattern("run-all apply|destroy", DEPLOYS, "terragrunt run-all apply"),
        long_only=True,
        directory_flags="-chdir",
        output_flags="-out",
    ),
    Program(
        "docker podman docker-compose nerdctl",
        CommandPattern(_CONTAINER_READS, READS, "docker ps -a", unless="-o --output"),
        CommandPattern(f"compose|container|image|volume|network {_CONTAINER_READS}", READS, "docker compose -f a logs",
                       unless="-o --output"),
        CommandPattern("run|exec", RUNS, "docker run a ls --help => ls --help",
                       posix=True, handler=lambda: containers.handle_run),
        CommandPattern("compose|container run|exec", RUNS, "docker compose run a ls => ls",
                       handler=lambda: containers.handle_run),
        CommandPattern("push", PUBLISHES, "docker push a"),
        CommandPattern("compose|image|manifest push", PUBLISHES, "docker compose push"),
        CommandPattern("build|buildx", PUBLISHES, "docker buildx build --push .", when="--push"),
        CommandPattern("build|buildx", RUNS, "docker build -t a .",
                       value_flags="-o --output", handler=lambda: network.handle_image_build),
        CommandPattern("stack|service deploy|create|update|rm", DEPLOYS, "docker stack deploy a"),
        value_flags="-f --file -p --project-name --profile --env-file --context -H",
    ),
    Program("aws gcloud az gsutil doctl",
            CommandPattern("", RUNS, "aws s3 sync a s3://b", handler=lambda: network.handle_cloud),
            value_flags="--profile --region --project --output --query --endpoint-url"),
    Program(
        "vercel",
        CommandPattern(f"{_CLOUD_READS}|inspect|help", READS, "vercel ls"),
        CommandPattern("dev|build|pull|link|login|env", RUNS, "vercel dev"),
        CommandPattern("", DEPLOYS, "vercel --prod"),
    ),
    Program(
        "fly flyctl netlify firebase wrangler serverless sls cdk sam pulumi railway kamal eb skaffold "
        "amplify sst heroku argocd flux supabase",
        CommandPattern(_CLOUD_READS, READS, "fly status"),
        CommandPattern("deploy|publish|up|destroy|remove|rollback|launch|container:release", DEPLOYS, "fly deploy",
                       unless="--dry-run"),
        CommandPattern("* deploy|publish|sync|push|destroy", DEPLOYS, "wrangler pages deploy a", unless="--dry-run"),
        value_flags="-a --app -c --config -s --stage --stack --profile --project -e --env",
    ),
    Program(
        "ansible-playbook cap surge gh-pages",
        CommandPattern("", DEPLOYS, "ansible-playbook a.yml",
                       unless="-C --check --syntax-check --list-tasks --dry-run"),
    ),
    Program(
        "goreleaser",
        CommandPattern("check", READS, "goreleaser check"),
        CommandPattern("build|init", RUNS, "goreleaser build"),
        CommandPattern("", PUBLISHES, "goreleaser release", unless="--snapshot --skip-publish"),
    ),
)  # fmt: skip
