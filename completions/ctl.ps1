
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'ctl' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'ctl'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'ctl' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Install Cluster API providers on the management cluster')
            [CompletionResult]::new('provision', 'provision', [CompletionResultType]::ParameterValue, 'Create a cluster, or bring it in line with its install-config')
            [CompletionResult]::new('destroy', 'destroy', [CompletionResultType]::ParameterValue, 'Remove a cluster, or only its bootstrap machine')
            [CompletionResult]::new('hibernate', 'hibernate', [CompletionResultType]::ParameterValue, 'Scale a cluster''s workers to zero, and stop what can be stopped of its control plane')
            [CompletionResult]::new('wake', 'wake', [CompletionResultType]::ParameterValue, 'Bring a hibernated cluster back to its earlier size')
            [CompletionResult]::new('validate', 'validate', [CompletionResultType]::ParameterValue, 'Check an install-config and its manifests, without any cluster')
            [CompletionResult]::new('get', 'get', [CompletionResultType]::ParameterValue, 'Print the clusters, the installed providers, or a cluster''s add-ons, kubeconfig or join command')
            [CompletionResult]::new('upgrade', 'upgrade', [CompletionResultType]::ParameterValue, 'Plan, apply or roll back an upgrade of providers')
            [CompletionResult]::new('delete', 'delete', [CompletionResultType]::ParameterValue, 'Remove providers from the management cluster')
            [CompletionResult]::new('generate', 'generate', [CompletionResultType]::ParameterValue, 'Write an install-config, or print objects from one, from a template or from a provider''s release')
            [CompletionResult]::new('describe', 'describe', [CompletionResultType]::ParameterValue, 'Show the state of a cluster, or of the datastores of hosted control planes')
            [CompletionResult]::new('defragment', 'defragment', [CompletionResultType]::ParameterValue, 'Give a datastore of hosted control planes its free space back, and clear its quota alarm')
            [CompletionResult]::new('move', 'move', [CompletionResultType]::ParameterValue, 'Move a namespace''s clusters to another management cluster, or through a directory')
            [CompletionResult]::new('backup', 'backup', [CompletionResultType]::ParameterValue, 'Back up a management cluster or a cluster''s etcd, and restore it')
            [CompletionResult]::new('adopt', 'adopt', [CompletionResultType]::ParameterValue, 'Write an install-config for a cluster that another tool made, and take its objects over')
            [CompletionResult]::new('bundle', 'bundle', [CompletionResultType]::ParameterValue, 'Pin a set of providers, check it, and carry it to a site with no network')
            [CompletionResult]::new('plane', 'plane', [CompletionResultType]::ParameterValue, 'Give a team its own Cluster API on a shared cluster, or keep an embedded plane running')
            [CompletionResult]::new('gather', 'gather', [CompletionResultType]::ParameterValue, 'Write a cluster''s objects, conditions, events and controller logs to one archive, without secrets')
            [CompletionResult]::new('certs', 'certs', [CompletionResultType]::ParameterValue, 'Check or renew the certificates that ctl has issued')
            [CompletionResult]::new('config', 'config', [CompletionResultType]::ParameterValue, 'Show the configuration')
            [CompletionResult]::new('alpha', 'alpha', [CompletionResultType]::ParameterValue, 'Commands that clusterctl has in alpha')
            [CompletionResult]::new('completion', 'completion', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('version', 'version', [CompletionResultType]::ParameterValue, 'Print the version of ctl')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;init' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace for every provider of this call [default: each provider''s own]')
            [CompletionResult]::new('--target-namespace', '--target-namespace', [CompletionResultType]::ParameterName, 'The namespace for every provider of this call [default: each provider''s own]')
            [CompletionResult]::new('--cert-manager', '--cert-manager', [CompletionResultType]::ParameterName, 'Who issues the webhook certificates [default: as for the installed core provider, else auto]')
            [CompletionResult]::new('--validate', '--validate', [CompletionResultType]::ParameterName, 'Refuse providers whose contract or CRD names do not fit')
            [CompletionResult]::new('--wait-providers', '--wait-providers', [CompletionResultType]::ParameterName, 'Wait until the providers and their webhooks answer')
            [CompletionResult]::new('--wait-provider-timeout', '--wait-provider-timeout', [CompletionResultType]::ParameterName, 'How long to wait for each provider, in seconds or with a unit [default: 300]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--core', '--core', [CompletionResultType]::ParameterName, 'The core provider')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('--bootstrap', '--bootstrap', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('--control-plane', '--control-plane', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--infrastructure', '--infrastructure', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--ipam', '--ipam', [CompletionResultType]::ParameterName, 'IP address management providers')
            [CompletionResult]::new('--runtime-extension', '--runtime-extension', [CompletionResultType]::ParameterName, 'Runtime extension providers')
            [CompletionResult]::new('--addon', '--addon', [CompletionResultType]::ParameterName, 'Add-on providers')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--diff', '--diff', [CompletionResultType]::ParameterName, 'Print how the objects would change, and change nothing')
            [CompletionResult]::new('--exit-code', '--exit-code', [CompletionResultType]::ParameterName, 'With --diff, exit 10 if anything would change')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('list-images', 'list-images', [CompletionResultType]::ParameterValue, 'List the container images that init would need')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;init;list-images' {
            [CompletionResult]::new('--cert-manager', '--cert-manager', [CompletionResultType]::ParameterName, 'Who issues the webhook certificates [default: as for the installed core provider, else auto]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--core', '--core', [CompletionResultType]::ParameterName, 'The core provider')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('--bootstrap', '--bootstrap', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('--control-plane', '--control-plane', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--infrastructure', '--infrastructure', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--ipam', '--ipam', [CompletionResultType]::ParameterName, 'IP address management providers')
            [CompletionResult]::new('--runtime-extension', '--runtime-extension', [CompletionResultType]::ParameterName, 'Runtime extension providers')
            [CompletionResult]::new('--addon', '--addon', [CompletionResultType]::ParameterName, 'Add-on providers')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;init;help' {
            [CompletionResult]::new('list-images', 'list-images', [CompletionResultType]::ParameterValue, 'List the container images that init would need')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;init;help;list-images' {
            break
        }
        'ctl;init;help;help' {
            break
        }
        'ctl;provision' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The install-config, or - for standard input. Several, or a folder of them, make a fleet')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The install-config, or - for standard input. Several, or a folder of them, make a fleet')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace, in place of metadata.namespace')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace, in place of metadata.namespace')
            [CompletionResult]::new('--kubernetes-version', '--kubernetes-version', [CompletionResultType]::ParameterName, 'The cluster''s Kubernetes version, in place of kubernetesVersion')
            [CompletionResult]::new('--parallel', '--parallel', [CompletionResultType]::ParameterName, 'With several install-configs, how many clusters to work on at once')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory, or for a fleet the folder of them [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]')
            [CompletionResult]::new('--controller-dir', '--controller-dir', [CompletionResultType]::ParameterName, 'On the embedded plane, run the providers'' programs from here, each named by its label, and pull no image')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'How far to go')
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'Do not ask, and delete nothing but what this saved plan lists')
            [CompletionResult]::new('--save-plan', '--save-plan', [CompletionResultType]::ParameterName, 'With --dry-run or --diff, save what would be deleted, for --plan')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('--accept-new-host-keys', '--accept-new-host-keys', [CompletionResultType]::ParameterName, 'On platform ssh, trust a host whose key is not known yet. A changed key is always refused')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--diff', '--diff', [CompletionResultType]::ParameterName, 'Print how the objects would change, and change nothing')
            [CompletionResult]::new('--exit-code', '--exit-code', [CompletionResultType]::ParameterName, 'With --diff, exit 10 if anything would change')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;destroy' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, which also supplies the destroy hooks. Several, or a folder of them, make a fleet')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, which also supplies the destroy hooks. Several, or a folder of them, make a fleet')
            [CompletionResult]::new('--parallel', '--parallel', [CompletionResultType]::ParameterName, 'With several install-configs, how many clusters to work on at once')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the file, the directory or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the file, the directory or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory, or for a fleet the folder of them [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]')
            [CompletionResult]::new('--controller-dir', '--controller-dir', [CompletionResultType]::ParameterName, 'On the embedded plane, run the providers'' programs from here, each named by its label, and pull no image')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'Do not ask, and delete nothing but what this saved plan lists')
            [CompletionResult]::new('--save-plan', '--save-plan', [CompletionResultType]::ParameterName, 'With --dry-run or --diff, save what would be deleted, for --plan')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--keep-load-balancers', '--keep-load-balancers', [CompletionResultType]::ParameterName, 'Leave the cluster''s LoadBalancer Services alone, and so perhaps their load balancers in the cloud')
            [CompletionResult]::new('--delete-volumes', '--delete-volumes', [CompletionResultType]::ParameterName, 'Also delete the volumes that the cluster has provisioned in the cloud, and all data on them')
            [CompletionResult]::new('--skip-unreachable-hosts', '--skip-unreachable-hosts', [CompletionResultType]::ParameterName, 'On platform ssh, leave a host that cannot be reached as it is')
            [CompletionResult]::new('--accept-new-host-keys', '--accept-new-host-keys', [CompletionResultType]::ParameterName, 'On platform ssh, trust a host whose key is not known yet. A changed key is always refused')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('cluster', 'cluster', [CompletionResultType]::ParameterValue, 'Remove the whole cluster. This is the default')
            [CompletionResult]::new('bootstrap', 'bootstrap', [CompletionResultType]::ParameterValue, 'Remove only the Machine NAME-bootstrap and its Secret')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;destroy;cluster' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, which also supplies the destroy hooks. Several, or a folder of them, make a fleet')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, which also supplies the destroy hooks. Several, or a folder of them, make a fleet')
            [CompletionResult]::new('--parallel', '--parallel', [CompletionResultType]::ParameterName, 'With several install-configs, how many clusters to work on at once')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the file, the directory or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the file, the directory or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory, or for a fleet the folder of them [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]')
            [CompletionResult]::new('--controller-dir', '--controller-dir', [CompletionResultType]::ParameterName, 'On the embedded plane, run the providers'' programs from here, each named by its label, and pull no image')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'Do not ask, and delete nothing but what this saved plan lists')
            [CompletionResult]::new('--save-plan', '--save-plan', [CompletionResultType]::ParameterName, 'With --dry-run or --diff, save what would be deleted, for --plan')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--keep-load-balancers', '--keep-load-balancers', [CompletionResultType]::ParameterName, 'Leave the cluster''s LoadBalancer Services alone, and so perhaps their load balancers in the cloud')
            [CompletionResult]::new('--delete-volumes', '--delete-volumes', [CompletionResultType]::ParameterName, 'Also delete the volumes that the cluster has provisioned in the cloud, and all data on them')
            [CompletionResult]::new('--skip-unreachable-hosts', '--skip-unreachable-hosts', [CompletionResultType]::ParameterName, 'On platform ssh, leave a host that cannot be reached as it is')
            [CompletionResult]::new('--accept-new-host-keys', '--accept-new-host-keys', [CompletionResultType]::ParameterName, 'On platform ssh, trust a host whose key is not known yet. A changed key is always refused')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;destroy;bootstrap' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, which also supplies the destroy hooks. Several, or a folder of them, make a fleet')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, which also supplies the destroy hooks. Several, or a folder of them, make a fleet')
            [CompletionResult]::new('--parallel', '--parallel', [CompletionResultType]::ParameterName, 'With several install-configs, how many clusters to work on at once')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the file, the directory or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the file, the directory or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory, or for a fleet the folder of them [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]')
            [CompletionResult]::new('--controller-dir', '--controller-dir', [CompletionResultType]::ParameterName, 'On the embedded plane, run the providers'' programs from here, each named by its label, and pull no image')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'Do not ask, and delete nothing but what this saved plan lists')
            [CompletionResult]::new('--save-plan', '--save-plan', [CompletionResultType]::ParameterName, 'With --dry-run or --diff, save what would be deleted, for --plan')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--keep-load-balancers', '--keep-load-balancers', [CompletionResultType]::ParameterName, 'Leave the cluster''s LoadBalancer Services alone, and so perhaps their load balancers in the cloud')
            [CompletionResult]::new('--delete-volumes', '--delete-volumes', [CompletionResultType]::ParameterName, 'Also delete the volumes that the cluster has provisioned in the cloud, and all data on them')
            [CompletionResult]::new('--skip-unreachable-hosts', '--skip-unreachable-hosts', [CompletionResultType]::ParameterName, 'On platform ssh, leave a host that cannot be reached as it is')
            [CompletionResult]::new('--accept-new-host-keys', '--accept-new-host-keys', [CompletionResultType]::ParameterName, 'On platform ssh, trust a host whose key is not known yet. A changed key is always refused')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;destroy;help' {
            [CompletionResult]::new('cluster', 'cluster', [CompletionResultType]::ParameterValue, 'Remove the whole cluster. This is the default')
            [CompletionResult]::new('bootstrap', 'bootstrap', [CompletionResultType]::ParameterValue, 'Remove only the Machine NAME-bootstrap and its Secret')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;destroy;help;cluster' {
            break
        }
        'ctl;destroy;help;bootstrap' {
            break
        }
        'ctl;destroy;help;help' {
            break
        }
        'ctl;hibernate' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory, or for a fleet the folder of them [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]')
            [CompletionResult]::new('--controller-dir', '--controller-dir', [CompletionResultType]::ParameterName, 'On the embedded plane, run the providers'' programs from here, each named by its label, and pull no image')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;wake' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory, or for a fleet the folder of them [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]')
            [CompletionResult]::new('--controller-dir', '--controller-dir', [CompletionResultType]::ParameterName, 'On the embedded plane, run the providers'' programs from here, each named by its label, and pull no image')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;validate' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The install-config, or - for standard input. Several, or a folder of them, make a fleet')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The install-config, or - for standard input. Several, or a folder of them, make a fleet')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace, in place of metadata.namespace')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace, in place of metadata.namespace')
            [CompletionResult]::new('--kubernetes-version', '--kubernetes-version', [CompletionResultType]::ParameterName, 'The cluster''s Kubernetes version, in place of kubernetesVersion')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;get' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('clusters', 'clusters', [CompletionResultType]::ParameterValue, 'List the management cluster''s clusters, and those of the embedded planes under clusters/')
            [CompletionResult]::new('providers', 'providers', [CompletionResultType]::ParameterValue, 'List the providers in the management cluster''s inventory')
            [CompletionResult]::new('addons', 'addons', [CompletionResultType]::ParameterValue, 'List a cluster''s add-ons, with their health and drift')
            [CompletionResult]::new('kubeconfig', 'kubeconfig', [CompletionResultType]::ParameterValue, 'Print a cluster''s admin kubeconfig')
            [CompletionResult]::new('join-command', 'join-command', [CompletionResultType]::ParameterValue, 'Print the `kubeadm join` command for a hosted control plane, with a new token')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;get;clusters' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace [default: that of the kubeconfig''s context]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace [default: that of the kubeconfig''s context]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'List only the cluster of this asset directory, as it was last saved')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-A', '-A ', [CompletionResultType]::ParameterName, 'Look in every namespace')
            [CompletionResult]::new('--all-namespaces', '--all-namespaces', [CompletionResultType]::ParameterName, 'Look in every namespace')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;get;providers' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;get;addons' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory, or for a fleet the folder of them [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]')
            [CompletionResult]::new('--controller-dir', '--controller-dir', [CompletionResultType]::ParameterName, 'On the embedded plane, run the providers'' programs from here, each named by its label, and pull no image')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;get;kubeconfig' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory [default: clusters/NAME]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('--merge', '--merge', [CompletionResultType]::ParameterName, 'Add it to your own kubeconfig, as a context of this name [default: the cluster''s], and print nothing')
            [CompletionResult]::new('--ttl', '--ttl', [CompletionResultType]::ParameterName, 'Issue new credentials that last this long, as in 8h')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;get;join-command' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace [default: that of the kubeconfig''s context]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace [default: that of the kubeconfig''s context]')
            [CompletionResult]::new('--ttl', '--ttl', [CompletionResultType]::ParameterName, 'How long the token is valid')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;get;help' {
            [CompletionResult]::new('clusters', 'clusters', [CompletionResultType]::ParameterValue, 'List the management cluster''s clusters, and those of the embedded planes under clusters/')
            [CompletionResult]::new('providers', 'providers', [CompletionResultType]::ParameterValue, 'List the providers in the management cluster''s inventory')
            [CompletionResult]::new('addons', 'addons', [CompletionResultType]::ParameterValue, 'List a cluster''s add-ons, with their health and drift')
            [CompletionResult]::new('kubeconfig', 'kubeconfig', [CompletionResultType]::ParameterValue, 'Print a cluster''s admin kubeconfig')
            [CompletionResult]::new('join-command', 'join-command', [CompletionResultType]::ParameterValue, 'Print the `kubeadm join` command for a hosted control plane, with a new token')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;get;help;clusters' {
            break
        }
        'ctl;get;help;providers' {
            break
        }
        'ctl;get;help;addons' {
            break
        }
        'ctl;get;help;kubeconfig' {
            break
        }
        'ctl;get;help;join-command' {
            break
        }
        'ctl;get;help;help' {
            break
        }
        'ctl;upgrade' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('plan', 'plan', [CompletionResultType]::ParameterValue, 'Show the release that each provider can go to')
            [CompletionResult]::new('apply', 'apply', [CompletionResultType]::ParameterValue, 'Move providers to other releases, in place')
            [CompletionResult]::new('rollback', 'rollback', [CompletionResultType]::ParameterValue, 'Restore the releases that the last upgrade replaced')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;upgrade;plan' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;upgrade;apply' {
            [CompletionResult]::new('--contract', '--contract', [CompletionResultType]::ParameterName, 'Take each provider to its newest release for this contract, in place of naming them')
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'Do not ask, and delete nothing but what this saved plan lists')
            [CompletionResult]::new('--save-plan', '--save-plan', [CompletionResultType]::ParameterName, 'With --dry-run or --diff, save what would be deleted, for --plan')
            [CompletionResult]::new('--wait-providers', '--wait-providers', [CompletionResultType]::ParameterName, 'Wait until the providers and their webhooks answer')
            [CompletionResult]::new('--wait-provider-timeout', '--wait-provider-timeout', [CompletionResultType]::ParameterName, 'How long to wait for each provider, in seconds or with a unit [default: 300]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--core', '--core', [CompletionResultType]::ParameterName, 'The core provider')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('--bootstrap', '--bootstrap', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('--control-plane', '--control-plane', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--infrastructure', '--infrastructure', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--ipam', '--ipam', [CompletionResultType]::ParameterName, 'IP address management providers')
            [CompletionResult]::new('--runtime-extension', '--runtime-extension', [CompletionResultType]::ParameterName, 'Runtime extension providers')
            [CompletionResult]::new('--addon', '--addon', [CompletionResultType]::ParameterName, 'Add-on providers')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--diff', '--diff', [CompletionResultType]::ParameterName, 'Print how the objects would change, and change nothing')
            [CompletionResult]::new('--exit-code', '--exit-code', [CompletionResultType]::ParameterName, 'With --diff, exit 10 if anything would change')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;upgrade;rollback' {
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'Do not ask, and delete nothing but what this saved plan lists')
            [CompletionResult]::new('--save-plan', '--save-plan', [CompletionResultType]::ParameterName, 'With --dry-run or --diff, save what would be deleted, for --plan')
            [CompletionResult]::new('--wait-providers', '--wait-providers', [CompletionResultType]::ParameterName, 'Wait until the providers and their webhooks answer')
            [CompletionResult]::new('--wait-provider-timeout', '--wait-provider-timeout', [CompletionResultType]::ParameterName, 'How long to wait for each provider, in seconds or with a unit [default: 300]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--core', '--core', [CompletionResultType]::ParameterName, 'The core provider')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('--bootstrap', '--bootstrap', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('--control-plane', '--control-plane', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--infrastructure', '--infrastructure', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--ipam', '--ipam', [CompletionResultType]::ParameterName, 'IP address management providers')
            [CompletionResult]::new('--runtime-extension', '--runtime-extension', [CompletionResultType]::ParameterName, 'Runtime extension providers')
            [CompletionResult]::new('--addon', '--addon', [CompletionResultType]::ParameterName, 'Add-on providers')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--diff', '--diff', [CompletionResultType]::ParameterName, 'Print how the objects would change, and change nothing')
            [CompletionResult]::new('--exit-code', '--exit-code', [CompletionResultType]::ParameterName, 'With --diff, exit 10 if anything would change')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;upgrade;help' {
            [CompletionResult]::new('plan', 'plan', [CompletionResultType]::ParameterValue, 'Show the release that each provider can go to')
            [CompletionResult]::new('apply', 'apply', [CompletionResultType]::ParameterValue, 'Move providers to other releases, in place')
            [CompletionResult]::new('rollback', 'rollback', [CompletionResultType]::ParameterValue, 'Restore the releases that the last upgrade replaced')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;upgrade;help;plan' {
            break
        }
        'ctl;upgrade;help;apply' {
            break
        }
        'ctl;upgrade;help;rollback' {
            break
        }
        'ctl;upgrade;help;help' {
            break
        }
        'ctl;delete' {
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'Do not ask, and delete nothing but what this saved plan lists')
            [CompletionResult]::new('--save-plan', '--save-plan', [CompletionResultType]::ParameterName, 'With --dry-run or --diff, save what would be deleted, for --plan')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--core', '--core', [CompletionResultType]::ParameterName, 'The core provider')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('--bootstrap', '--bootstrap', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('--control-plane', '--control-plane', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--infrastructure', '--infrastructure', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--ipam', '--ipam', [CompletionResultType]::ParameterName, 'IP address management providers')
            [CompletionResult]::new('--runtime-extension', '--runtime-extension', [CompletionResultType]::ParameterName, 'Runtime extension providers')
            [CompletionResult]::new('--addon', '--addon', [CompletionResultType]::ParameterName, 'Add-on providers')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'Delete every provider')
            [CompletionResult]::new('--include-namespace', '--include-namespace', [CompletionResultType]::ParameterName, 'Also delete the providers'' namespaces, unless they hold something of others')
            [CompletionResult]::new('--include-crd', '--include-crd', [CompletionResultType]::ParameterName, 'Also delete the providers'' CRDs, which must hold no objects')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;generate' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('install-config', 'install-config', [CompletionResultType]::ParameterValue, 'Write an install-config, asking for what the chosen template needs')
            [CompletionResult]::new('manifests', 'manifests', [CompletionResultType]::ParameterValue, 'Print the objects that an install-config gives, Secrets included')
            [CompletionResult]::new('schema', 'schema', [CompletionResultType]::ParameterValue, 'Print the JSON Schema of an install-config, for editors')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Write a man page for each command to a folder')
            [CompletionResult]::new('cluster', 'cluster', [CompletionResultType]::ParameterValue, 'Print a workload cluster''s objects, from a template')
            [CompletionResult]::new('provider', 'provider', [CompletionResultType]::ParameterValue, 'Print a provider''s objects')
            [CompletionResult]::new('yaml', 'yaml', [CompletionResultType]::ParameterValue, 'Fill in the variables of any YAML file')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;generate;install-config' {
            [CompletionResult]::new('--name', '--name', [CompletionResultType]::ParameterName, 'The cluster''s name [default: demo]')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: default]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: default]')
            [CompletionResult]::new('--platform', '--platform', [CompletionResultType]::ParameterName, 'local, or an infrastructure provider''s name')
            [CompletionResult]::new('--flavor', '--flavor', [CompletionResultType]::ParameterName, 'Which of the provider''s templates to use')
            [CompletionResult]::new('--template-version', '--template-version', [CompletionResultType]::ParameterName, 'The provider''s release to take the template from [default: the latest]')
            [CompletionResult]::new('--from', '--from', [CompletionResultType]::ParameterName, 'A template of your own, as a path or URL')
            [CompletionResult]::new('--kubernetes-version', '--kubernetes-version', [CompletionResultType]::ParameterName, 'The cluster''s Kubernetes version')
            [CompletionResult]::new('--control-plane-replicas', '--control-plane-replicas', [CompletionResultType]::ParameterName, 'The number of control plane machines [default: 3; for local, 1]')
            [CompletionResult]::new('--workers', '--workers', [CompletionResultType]::ParameterName, 'The number of workers [default: 3; for local, none]')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'A value for one of the template''s variables. May be repeated')
            [CompletionResult]::new('--var-from-env', '--var-from-env', [CompletionResultType]::ParameterName, 'Have the file take a variable from the environment, as it does a secret. May be repeated')
            [CompletionResult]::new('--write-to', '--write-to', [CompletionResultType]::ParameterName, 'Write a new file, in place of standard output')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;generate;manifests' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The install-config, or - for standard input')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The install-config, or - for standard input')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace, in place of metadata.namespace')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace, in place of metadata.namespace')
            [CompletionResult]::new('--kubernetes-version', '--kubernetes-version', [CompletionResultType]::ParameterName, 'The cluster''s Kubernetes version, in place of kubernetesVersion')
            [CompletionResult]::new('--stage', '--stage', [CompletionResultType]::ParameterName, 'Print only the objects of one stage')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;generate;schema' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;generate;man' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;generate;cluster' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The objects'' namespace [default: for a cluster the kubeconfig''s, for a provider its own]')
            [CompletionResult]::new('--target-namespace', '--target-namespace', [CompletionResultType]::ParameterName, 'The objects'' namespace [default: for a cluster the kubeconfig''s, for a provider its own]')
            [CompletionResult]::new('--write-to', '--write-to', [CompletionResultType]::ParameterName, 'Write to this file, with mode 0600, not to standard output')
            [CompletionResult]::new('--kubernetes-version', '--kubernetes-version', [CompletionResultType]::ParameterName, 'Sets KUBERNETES_VERSION')
            [CompletionResult]::new('--control-plane-machine-count', '--control-plane-machine-count', [CompletionResultType]::ParameterName, 'Sets CONTROL_PLANE_MACHINE_COUNT [default: 1]')
            [CompletionResult]::new('--worker-machine-count', '--worker-machine-count', [CompletionResultType]::ParameterName, 'Sets WORKER_MACHINE_COUNT [default: 0]')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'The provider whose template to use, as NAME or NAME:VERSION [default: the installed one]')
            [CompletionResult]::new('--infrastructure', '--infrastructure', [CompletionResultType]::ParameterName, 'The provider whose template to use, as NAME or NAME:VERSION [default: the installed one]')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Which of the provider''s templates to use')
            [CompletionResult]::new('--flavor', '--flavor', [CompletionResultType]::ParameterName, 'Which of the provider''s templates to use')
            [CompletionResult]::new('--from', '--from', [CompletionResultType]::ParameterName, 'Take the template from a file, an https URL, or - for standard input')
            [CompletionResult]::new('--from-config-map', '--from-config-map', [CompletionResultType]::ParameterName, 'Take the template from a ConfigMap on the management cluster')
            [CompletionResult]::new('--from-config-map-namespace', '--from-config-map-namespace', [CompletionResultType]::ParameterName, 'That ConfigMap''s namespace [default: the kubeconfig''s]')
            [CompletionResult]::new('--from-config-map-key', '--from-config-map-key', [CompletionResultType]::ParameterName, 'That ConfigMap''s key')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--list-variables', '--list-variables', [CompletionResultType]::ParameterName, 'List the template''s variables instead')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;generate;provider' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The objects'' namespace [default: for a cluster the kubeconfig''s, for a provider its own]')
            [CompletionResult]::new('--target-namespace', '--target-namespace', [CompletionResultType]::ParameterName, 'The objects'' namespace [default: for a cluster the kubeconfig''s, for a provider its own]')
            [CompletionResult]::new('--write-to', '--write-to', [CompletionResultType]::ParameterName, 'Write to this file, with mode 0600, not to standard output')
            [CompletionResult]::new('--core', '--core', [CompletionResultType]::ParameterName, 'The core provider')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('--bootstrap', '--bootstrap', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('--control-plane', '--control-plane', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--infrastructure', '--infrastructure', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--ipam', '--ipam', [CompletionResultType]::ParameterName, 'IP address management providers')
            [CompletionResult]::new('--runtime-extension', '--runtime-extension', [CompletionResultType]::ParameterName, 'Runtime extension providers')
            [CompletionResult]::new('--addon', '--addon', [CompletionResultType]::ParameterName, 'Add-on providers')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--describe', '--describe', [CompletionResultType]::ParameterName, 'Print the release''s variables and images instead')
            [CompletionResult]::new('--raw', '--raw', [CompletionResultType]::ParameterName, 'Leave the variables as they are written')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;generate;yaml' {
            [CompletionResult]::new('--from', '--from', [CompletionResultType]::ParameterName, 'A file, an https URL, or - for standard input')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--list-variables', '--list-variables', [CompletionResultType]::ParameterName, 'List the variables instead')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;generate;help' {
            [CompletionResult]::new('install-config', 'install-config', [CompletionResultType]::ParameterValue, 'Write an install-config, asking for what the chosen template needs')
            [CompletionResult]::new('manifests', 'manifests', [CompletionResultType]::ParameterValue, 'Print the objects that an install-config gives, Secrets included')
            [CompletionResult]::new('schema', 'schema', [CompletionResultType]::ParameterValue, 'Print the JSON Schema of an install-config, for editors')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Write a man page for each command to a folder')
            [CompletionResult]::new('cluster', 'cluster', [CompletionResultType]::ParameterValue, 'Print a workload cluster''s objects, from a template')
            [CompletionResult]::new('provider', 'provider', [CompletionResultType]::ParameterValue, 'Print a provider''s objects')
            [CompletionResult]::new('yaml', 'yaml', [CompletionResultType]::ParameterValue, 'Fill in the variables of any YAML file')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;generate;help;install-config' {
            break
        }
        'ctl;generate;help;manifests' {
            break
        }
        'ctl;generate;help;schema' {
            break
        }
        'ctl;generate;help;man' {
            break
        }
        'ctl;generate;help;cluster' {
            break
        }
        'ctl;generate;help;provider' {
            break
        }
        'ctl;generate;help;yaml' {
            break
        }
        'ctl;generate;help;help' {
            break
        }
        'ctl;describe' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('cluster', 'cluster', [CompletionResultType]::ParameterValue, 'Show a cluster''s objects as a tree, with their conditions')
            [CompletionResult]::new('datastore', 'datastore', [CompletionResultType]::ParameterValue, 'Show the members of the datastores that ctl has deployed, and the size of each tenant')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;describe;cluster' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace [default: that of the kubeconfig''s context]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace [default: that of the kubeconfig''s context]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'Read from the plane of this asset directory [default: without a kubeconfig, clusters/NAME]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('--show-conditions', '--show-conditions', [CompletionResultType]::ParameterName, 'List every condition of: all, a Kind, or a Kind/name. A + after one lists only those that block')
            [CompletionResult]::new('--grouping', '--grouping', [CompletionResultType]::ParameterName, 'Fold Machines in the same state into one row')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Use colour [default: on a terminal]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'Use colour [default: on a terminal]')
            [CompletionResult]::new('--v1beta2', '--v1beta2', [CompletionResultType]::ParameterName, 'Accepted for clusterctl''s sake')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('--show-machinesets', '--show-machinesets', [CompletionResultType]::ParameterName, 'Show MachineSets')
            [CompletionResult]::new('--show-resourcesets', '--show-resourcesets', [CompletionResultType]::ParameterName, 'Show ClusterResourceSets')
            [CompletionResult]::new('--show-templates', '--show-templates', [CompletionResultType]::ParameterName, 'Show infrastructure and bootstrap templates')
            [CompletionResult]::new('--echo', '--echo', [CompletionResultType]::ParameterName, 'Show each Machine''s infrastructure and bootstrap objects, even where they add nothing')
            [CompletionResult]::new('-w', '-w', [CompletionResultType]::ParameterName, 'Print the tree again whenever it changes. With -o json, one line each time')
            [CompletionResult]::new('--watch', '--watch', [CompletionResultType]::ParameterName, 'Print the tree again whenever it changes. With -o json, one line each time')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;describe;datastore' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;describe;help' {
            [CompletionResult]::new('cluster', 'cluster', [CompletionResultType]::ParameterValue, 'Show a cluster''s objects as a tree, with their conditions')
            [CompletionResult]::new('datastore', 'datastore', [CompletionResultType]::ParameterValue, 'Show the members of the datastores that ctl has deployed, and the size of each tenant')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;describe;help;cluster' {
            break
        }
        'ctl;describe;help;datastore' {
            break
        }
        'ctl;describe;help;help' {
            break
        }
        'ctl;defragment' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;move' {
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'Take the cluster from the embedded plane of this asset directory')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Move only this cluster, and copy what it shares with others')
            [CompletionResult]::new('--to-kubeconfig', '--to-kubeconfig', [CompletionResultType]::ParameterName, 'The target''s kubeconfig')
            [CompletionResult]::new('--to-kubeconfig-context', '--to-kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in it')
            [CompletionResult]::new('--to-plane', '--to-plane', [CompletionResultType]::ParameterName, 'An isolated plane as the target, on the cluster of --to-kubeconfig or else on the same one')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace [default: that of the kubeconfig''s context]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace [default: that of the kubeconfig''s context]')
            [CompletionResult]::new('--to-directory', '--to-directory', [CompletionResultType]::ParameterName, 'Write the objects to this directory, and leave the source as it is')
            [CompletionResult]::new('--from-directory', '--from-directory', [CompletionResultType]::ParameterName, 'Create the objects of this directory in the target')
            [CompletionResult]::new('--hide-api-warnings', '--hide-api-warnings', [CompletionResultType]::ParameterName, 'Which of the API server''s warnings to hide: those about finalizers, all or none')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('--abort', '--abort', [CompletionResultType]::ParameterName, 'Undo an unfinished move: resume the source, and delete the copies from the target if one is given')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;backup' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('create', 'create', [CompletionResultType]::ParameterValue, 'Back up a management cluster, or one cluster')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the backups in a folder or under a prefix')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check that a backup is whole and that your key opens it, and say what it holds')
            [CompletionResult]::new('restore', 'restore', [CompletionResultType]::ParameterValue, 'Install a backup''s providers and objects, or bring back a cluster whose etcd has lost quorum')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;backup;create' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory, or for a fleet the folder of them [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]')
            [CompletionResult]::new('--controller-dir', '--controller-dir', [CompletionResultType]::ParameterName, 'On the embedded plane, run the providers'' programs from here, each named by its label, and pull no image')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('--to', '--to', [CompletionResultType]::ParameterName, 'A folder, or a prefix such as s3://bucket/backups. A name that ends in .age or .tar.gz is the file itself')
            [CompletionResult]::new('--keep', '--keep', [CompletionResultType]::ParameterName, 'Afterwards, delete all but the newest N backups of the same cluster there [default: delete none]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;backup;list' {
            [CompletionResult]::new('--from', '--from', [CompletionResultType]::ParameterName, 'A backup, or the folder or prefix whose newest backup is meant')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;backup;verify' {
            [CompletionResult]::new('--from', '--from', [CompletionResultType]::ParameterName, 'A backup, or the folder or prefix whose newest backup is meant')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;backup;restore' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory, or for a fleet the folder of them [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]')
            [CompletionResult]::new('--controller-dir', '--controller-dir', [CompletionResultType]::ParameterName, 'On the embedded plane, run the providers'' programs from here, each named by its label, and pull no image')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('--from', '--from', [CompletionResultType]::ParameterName, 'A backup, or the folder or prefix whose newest backup is meant')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'Do not ask, and delete nothing but what this saved plan lists')
            [CompletionResult]::new('--save-plan', '--save-plan', [CompletionResultType]::ParameterName, 'With --dry-run or --diff, save what would be deleted, for --plan')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('--original-is-gone', '--original-is-gone', [CompletionResultType]::ParameterName, 'Go on without proof that the plane which was backed up has stopped managing the clusters')
            [CompletionResult]::new('--roll-back', '--roll-back', [CompletionResultType]::ParameterName, 'Put the cluster''s etcd back to the snapshot even though its API answers')
            [CompletionResult]::new('--accept-new-host-keys', '--accept-new-host-keys', [CompletionResultType]::ParameterName, 'On platform ssh, trust a host whose key is not known yet. A changed key is always refused')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;backup;help' {
            [CompletionResult]::new('create', 'create', [CompletionResultType]::ParameterValue, 'Back up a management cluster, or one cluster')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the backups in a folder or under a prefix')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check that a backup is whole and that your key opens it, and say what it holds')
            [CompletionResult]::new('restore', 'restore', [CompletionResultType]::ParameterValue, 'Install a backup''s providers and objects, or bring back a cluster whose etcd has lost quorum')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;backup;help;create' {
            break
        }
        'ctl;backup;help;list' {
            break
        }
        'ctl;backup;help;verify' {
            break
        }
        'ctl;backup;help;restore' {
            break
        }
        'ctl;backup;help;help' {
            break
        }
        'ctl;adopt' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace [default: that of the kubeconfig''s context]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace [default: that of the kubeconfig''s context]')
            [CompletionResult]::new('--write-to', '--write-to', [CompletionResultType]::ParameterName, 'The folder for the install-config and its manifests [default: NAME]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;bundle' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('create', 'create', [CompletionResultType]::ParameterValue, 'Pin providers and cert-manager to their versions and bytes, in a file for git')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check that the sources still have a bundle''s bytes, and that a cluster runs it')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write a bundle and all its files to one archive, for a site with no network')
            [CompletionResult]::new('push', 'push', [CompletionResultType]::ParameterValue, 'Copy an archive''s images to a registry, and write an archive that refers to them there')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;bundle;create' {
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The file to write [default: standard output]')
            [CompletionResult]::new('--name', '--name', [CompletionResultType]::ParameterName, 'The bundle''s name')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'The bundle''s own version')
            [CompletionResult]::new('--end-of-life', '--end-of-life', [CompletionResultType]::ParameterName, 'Mark it with the day on which its support ends')
            [CompletionResult]::new('--cert-manager', '--cert-manager', [CompletionResultType]::ParameterName, 'With builtin or external, leave cert-manager out [default: auto]')
            [CompletionResult]::new('--template', '--template', [CompletionResultType]::ParameterName, 'Further files of the infrastructure providers, for a repository that cannot list them')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Also pin the charts and images of this install-config''s add-ons, presets included. May be repeated')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'Also pin the charts and images of this install-config''s add-ons, presets included. May be repeated')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--core', '--core', [CompletionResultType]::ParameterName, 'The core provider')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('--bootstrap', '--bootstrap', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('--control-plane', '--control-plane', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--infrastructure', '--infrastructure', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--ipam', '--ipam', [CompletionResultType]::ParameterName, 'IP address management providers')
            [CompletionResult]::new('--runtime-extension', '--runtime-extension', [CompletionResultType]::ParameterName, 'Runtime extension providers')
            [CompletionResult]::new('--addon', '--addon', [CompletionResultType]::ParameterName, 'Add-on providers')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--preview', '--preview', [CompletionResultType]::ParameterName, 'Mark it as a preview')
            [CompletionResult]::new('--from-cluster', '--from-cluster', [CompletionResultType]::ParameterName, 'Take the providers that the management cluster runs now')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;bundle;verify' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--cluster', '--cluster', [CompletionResultType]::ParameterName, 'Also compare it with the management cluster, and exit 10 if they differ')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;bundle;export' {
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The archive to write. A name that ends in .gz or .tgz asks for compression')
            [CompletionResult]::new('--architecture', '--architecture', [CompletionResultType]::ParameterName, 'The images'' architecture, as in arm64 [default: this host''s]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--images', '--images', [CompletionResultType]::ParameterName, 'Add the container images, in OCI layout')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;bundle;push' {
            [CompletionResult]::new('--registry', '--registry', [CompletionResultType]::ParameterName, 'Takes the place of each image''s own registry')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The archive to install from. It has the manifests, and no images')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;bundle;help' {
            [CompletionResult]::new('create', 'create', [CompletionResultType]::ParameterValue, 'Pin providers and cert-manager to their versions and bytes, in a file for git')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check that the sources still have a bundle''s bytes, and that a cluster runs it')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write a bundle and all its files to one archive, for a site with no network')
            [CompletionResult]::new('push', 'push', [CompletionResultType]::ParameterValue, 'Copy an archive''s images to a registry, and write an archive that refers to them there')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;bundle;help;create' {
            break
        }
        'ctl;bundle;help;verify' {
            break
        }
        'ctl;bundle;help;export' {
            break
        }
        'ctl;bundle;help;push' {
            break
        }
        'ctl;bundle;help;help' {
            break
        }
        'ctl;plane' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('create', 'create', [CompletionResultType]::ParameterValue, 'Make an isolated plane, or bring one in line: an API server and providers in one namespace')
            [CompletionResult]::new('delete', 'delete', [CompletionResultType]::ParameterValue, 'Destroy an isolated plane''s clusters, and then the plane')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the isolated planes')
            [CompletionResult]::new('up', 'up', [CompletionResultType]::ParameterValue, 'Start the embedded plane and its providers, and leave them running')
            [CompletionResult]::new('down', 'down', [CompletionResultType]::ParameterValue, 'Stop the embedded plane. Its data stays')
            [CompletionResult]::new('kubeconfig', 'kubeconfig', [CompletionResultType]::ParameterValue, 'Print the admin kubeconfig of an isolated plane, or of an embedded one that is up')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;plane;create' {
            [CompletionResult]::new('--kubernetes-version', '--kubernetes-version', [CompletionResultType]::ParameterName, 'The version of the plane''s API server [default: v1.34.3]')
            [CompletionResult]::new('--service-type', '--service-type', [CompletionResultType]::ParameterName, 'How the plane''s own kubeconfig reaches it: ClusterIP, NodePort or LoadBalancer [default: ClusterIP]')
            [CompletionResult]::new('--address', '--address', [CompletionResultType]::ParameterName, 'The address or host name in that kubeconfig. NodePort needs it')
            [CompletionResult]::new('--storage-class', '--storage-class', [CompletionResultType]::ParameterName, 'Where the shared etcd keeps its data, if it is not deployed yet [default: the default class]')
            [CompletionResult]::new('--host-path', '--host-path', [CompletionResultType]::ParameterName, 'A folder on one node, in place of a storage class')
            [CompletionResult]::new('--wait-providers', '--wait-providers', [CompletionResultType]::ParameterName, 'Wait until the providers and their webhooks answer')
            [CompletionResult]::new('--wait-provider-timeout', '--wait-provider-timeout', [CompletionResultType]::ParameterName, 'How long to wait for each provider, in seconds or with a unit [default: 300]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--core', '--core', [CompletionResultType]::ParameterName, 'The core provider')
            [CompletionResult]::new('-b', '-b', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('--bootstrap', '--bootstrap', [CompletionResultType]::ParameterName, 'Bootstrap providers')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('--control-plane', '--control-plane', [CompletionResultType]::ParameterName, 'Control plane providers')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--infrastructure', '--infrastructure', [CompletionResultType]::ParameterName, 'Infrastructure providers')
            [CompletionResult]::new('--ipam', '--ipam', [CompletionResultType]::ParameterName, 'IP address management providers')
            [CompletionResult]::new('--runtime-extension', '--runtime-extension', [CompletionResultType]::ParameterName, 'Runtime extension providers')
            [CompletionResult]::new('--addon', '--addon', [CompletionResultType]::ParameterName, 'Add-on providers')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;plane;delete' {
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'Do not ask, and delete nothing but what this saved plan lists')
            [CompletionResult]::new('--save-plan', '--save-plan', [CompletionResultType]::ParameterName, 'With --dry-run or --diff, save what would be deleted, for --plan')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask before deleting. Needed for that where there is no terminal')
            [CompletionResult]::new('--abandon-clusters', '--abandon-clusters', [CompletionResultType]::ParameterName, 'Destroy no cluster, as when the plane cannot start. Their infrastructure stays, with no record of it')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;plane;list' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;plane;up' {
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory [default with -f: clusters/NAME]')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Run the providers that this install-config needs. A new directory needs it')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'Run the providers that this install-config needs. A new directory needs it')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace, in place of metadata.namespace')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace, in place of metadata.namespace')
            [CompletionResult]::new('--controller-dir', '--controller-dir', [CompletionResultType]::ParameterName, 'Run the providers'' programs from here, each named by its label, and pull no image')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;plane;down' {
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;plane;kubeconfig' {
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The asset directory of an embedded plane')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;plane;help' {
            [CompletionResult]::new('create', 'create', [CompletionResultType]::ParameterValue, 'Make an isolated plane, or bring one in line: an API server and providers in one namespace')
            [CompletionResult]::new('delete', 'delete', [CompletionResultType]::ParameterValue, 'Destroy an isolated plane''s clusters, and then the plane')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the isolated planes')
            [CompletionResult]::new('up', 'up', [CompletionResultType]::ParameterValue, 'Start the embedded plane and its providers, and leave them running')
            [CompletionResult]::new('down', 'down', [CompletionResultType]::ParameterValue, 'Stop the embedded plane. Its data stays')
            [CompletionResult]::new('kubeconfig', 'kubeconfig', [CompletionResultType]::ParameterValue, 'Print the admin kubeconfig of an isolated plane, or of an embedded one that is up')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;plane;help;create' {
            break
        }
        'ctl;plane;help;delete' {
            break
        }
        'ctl;plane;help;list' {
            break
        }
        'ctl;plane;help;up' {
            break
        }
        'ctl;plane;help;down' {
            break
        }
        'ctl;plane;help;kubeconfig' {
            break
        }
        'ctl;plane;help;help' {
            break
        }
        'ctl;gather' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory, or for a fleet the folder of them [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]')
            [CompletionResult]::new('--controller-dir', '--controller-dir', [CompletionResultType]::ParameterName, 'On the embedded plane, run the providers'' programs from here, each named by its label, and pull no image')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('--write-to', '--write-to', [CompletionResultType]::ParameterName, 'The archive [default: gather.tar.gz in the asset directory, or else NAME-gather.tar.gz]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;certs' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'List the certificates that ctl has issued. Exits 1 if one is within 30 days of its end')
            [CompletionResult]::new('renew', 'renew', [CompletionResultType]::ParameterValue, 'Issue the certificates of webhooks, hosted control planes and add-ons anew')
            [CompletionResult]::new('rotate-ca', 'rotate-ca', [CompletionResultType]::ParameterValue, 'Give a hosted cluster a new CA, and print the script that renews a node')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;certs;check' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;certs;renew' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--if-due', '--if-due', [CompletionResultType]::ParameterName, 'Only those within 30 days of their end')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;certs;rotate-ca' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'The cluster''s install-config, whose secret values are then masked too')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The cluster''s namespace [default: from the directory, the file or the kubeconfig]')
            [CompletionResult]::new('--dir', '--dir', [CompletionResultType]::ParameterName, 'The cluster''s asset directory, or for a fleet the folder of them [default: clusters/NAME]')
            [CompletionResult]::new('--management', '--management', [CompletionResultType]::ParameterName, 'The management plane [default: as the asset directory or the file says; else cluster if there is a kubeconfig]')
            [CompletionResult]::new('--controller-dir', '--controller-dir', [CompletionResultType]::ParameterName, 'On the embedded plane, run the providers'' programs from here, each named by its label, and pull no image')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'The object store that keeps the asset directory, as in s3://bucket/demo. For a fleet, the prefix of them')
            [CompletionResult]::new('--recipient', '--recipient', [CompletionResultType]::ParameterName, 'Encrypt the state or the backup to this age public key. Repeat it for several [default: $CTL_PASSPHRASE]')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result on stdout')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--unencrypted', '--unencrypted', [CompletionResultType]::ParameterName, 'Store the state or the backup unencrypted, with the credentials in it')
            [CompletionResult]::new('--finish', '--finish', [CompletionResultType]::ParameterName, 'Stop trusting the old CA, once every node has the new one')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the plan and change nothing')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;certs;help' {
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'List the certificates that ctl has issued. Exits 1 if one is within 30 days of its end')
            [CompletionResult]::new('renew', 'renew', [CompletionResultType]::ParameterValue, 'Issue the certificates of webhooks, hosted control planes and add-ons anew')
            [CompletionResult]::new('rotate-ca', 'rotate-ca', [CompletionResultType]::ParameterValue, 'Give a hosted cluster a new CA, and print the script that renews a node')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;certs;help;check' {
            break
        }
        'ctl;certs;help;renew' {
            break
        }
        'ctl;certs;help;rotate-ca' {
            break
        }
        'ctl;certs;help;help' {
            break
        }
        'ctl;config' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('repositories', 'repositories', [CompletionResultType]::ParameterValue, 'List the providers that can be installed, and where each comes from')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;config;repositories' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;config;help' {
            [CompletionResult]::new('repositories', 'repositories', [CompletionResultType]::ParameterValue, 'List the providers that can be installed, and where each comes from')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;config;help;repositories' {
            break
        }
        'ctl;config;help;help' {
            break
        }
        'ctl;alpha' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('rollout', 'rollout', [CompletionResultType]::ParameterValue, 'Restart, pause or resume the rollout of MachineDeployments and KubeadmControlPlanes')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;alpha;rollout' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The namespace [default: that of the kubeconfig''s context]')
            [CompletionResult]::new('--namespace', '--namespace', [CompletionResultType]::ParameterName, 'The namespace [default: that of the kubeconfig''s context]')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'ctl;alpha;help' {
            [CompletionResult]::new('rollout', 'rollout', [CompletionResultType]::ParameterValue, 'Restart, pause or resume the rollout of MachineDeployments and KubeadmControlPlanes')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;alpha;help;rollout' {
            break
        }
        'ctl;alpha;help;help' {
            break
        }
        'ctl;completion' {
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;version' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The form of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The form of the result')
            [CompletionResult]::new('--kubeconfig', '--kubeconfig', [CompletionResultType]::ParameterName, 'The management cluster''s kubeconfig [default: $KUBECONFIG, then ~/.kube/config]')
            [CompletionResult]::new('--kubeconfig-context', '--kubeconfig-context', [CompletionResultType]::ParameterName, 'The context to use in the kubeconfig [default: its current one]')
            [CompletionResult]::new('--plane', '--plane', [CompletionResultType]::ParameterName, 'Work in this isolated plane on that cluster')
            [CompletionResult]::new('--config', '--config', [CompletionResultType]::ParameterName, 'The clusterctl.yaml to read, as a path or a URL [default: in ~/.config/cluster-api, then ~/.cluster-api]')
            [CompletionResult]::new('--bundle', '--bundle', [CompletionResultType]::ParameterName, 'Take every release from this bundle''s file or archive, byte for byte')
            [CompletionResult]::new('--metrics-file', '--metrics-file', [CompletionResultType]::ParameterName, 'Write the outcome and the time of each stage to this file, in Prometheus'' text format')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long in all, as in 90s or 1h. It replaces the default limit of each wait')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait for another run that holds the lock [default: not at all]')
            [CompletionResult]::new('--log-format', '--log-format', [CompletionResultType]::ParameterName, 'The form of progress, warnings and errors on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--v', '--v', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also log each request. The level may be left out')
            [CompletionResult]::new('--offline', '--offline', [CompletionResultType]::ParameterName, 'Download nothing; use only local repositories, a bundle''s archive and the cache')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Print only requested data, warnings and errors')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'ctl;help' {
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Install Cluster API providers on the management cluster')
            [CompletionResult]::new('provision', 'provision', [CompletionResultType]::ParameterValue, 'Create a cluster, or bring it in line with its install-config')
            [CompletionResult]::new('destroy', 'destroy', [CompletionResultType]::ParameterValue, 'Remove a cluster, or only its bootstrap machine')
            [CompletionResult]::new('hibernate', 'hibernate', [CompletionResultType]::ParameterValue, 'Scale a cluster''s workers to zero, and stop what can be stopped of its control plane')
            [CompletionResult]::new('wake', 'wake', [CompletionResultType]::ParameterValue, 'Bring a hibernated cluster back to its earlier size')
            [CompletionResult]::new('validate', 'validate', [CompletionResultType]::ParameterValue, 'Check an install-config and its manifests, without any cluster')
            [CompletionResult]::new('get', 'get', [CompletionResultType]::ParameterValue, 'Print the clusters, the installed providers, or a cluster''s add-ons, kubeconfig or join command')
            [CompletionResult]::new('upgrade', 'upgrade', [CompletionResultType]::ParameterValue, 'Plan, apply or roll back an upgrade of providers')
            [CompletionResult]::new('delete', 'delete', [CompletionResultType]::ParameterValue, 'Remove providers from the management cluster')
            [CompletionResult]::new('generate', 'generate', [CompletionResultType]::ParameterValue, 'Write an install-config, or print objects from one, from a template or from a provider''s release')
            [CompletionResult]::new('describe', 'describe', [CompletionResultType]::ParameterValue, 'Show the state of a cluster, or of the datastores of hosted control planes')
            [CompletionResult]::new('defragment', 'defragment', [CompletionResultType]::ParameterValue, 'Give a datastore of hosted control planes its free space back, and clear its quota alarm')
            [CompletionResult]::new('move', 'move', [CompletionResultType]::ParameterValue, 'Move a namespace''s clusters to another management cluster, or through a directory')
            [CompletionResult]::new('backup', 'backup', [CompletionResultType]::ParameterValue, 'Back up a management cluster or a cluster''s etcd, and restore it')
            [CompletionResult]::new('adopt', 'adopt', [CompletionResultType]::ParameterValue, 'Write an install-config for a cluster that another tool made, and take its objects over')
            [CompletionResult]::new('bundle', 'bundle', [CompletionResultType]::ParameterValue, 'Pin a set of providers, check it, and carry it to a site with no network')
            [CompletionResult]::new('plane', 'plane', [CompletionResultType]::ParameterValue, 'Give a team its own Cluster API on a shared cluster, or keep an embedded plane running')
            [CompletionResult]::new('gather', 'gather', [CompletionResultType]::ParameterValue, 'Write a cluster''s objects, conditions, events and controller logs to one archive, without secrets')
            [CompletionResult]::new('certs', 'certs', [CompletionResultType]::ParameterValue, 'Check or renew the certificates that ctl has issued')
            [CompletionResult]::new('config', 'config', [CompletionResultType]::ParameterValue, 'Show the configuration')
            [CompletionResult]::new('alpha', 'alpha', [CompletionResultType]::ParameterValue, 'Commands that clusterctl has in alpha')
            [CompletionResult]::new('completion', 'completion', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('version', 'version', [CompletionResultType]::ParameterValue, 'Print the version of ctl')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'ctl;help;init' {
            [CompletionResult]::new('list-images', 'list-images', [CompletionResultType]::ParameterValue, 'List the container images that init would need')
            break
        }
        'ctl;help;init;list-images' {
            break
        }
        'ctl;help;provision' {
            break
        }
        'ctl;help;destroy' {
            [CompletionResult]::new('cluster', 'cluster', [CompletionResultType]::ParameterValue, 'Remove the whole cluster. This is the default')
            [CompletionResult]::new('bootstrap', 'bootstrap', [CompletionResultType]::ParameterValue, 'Remove only the Machine NAME-bootstrap and its Secret')
            break
        }
        'ctl;help;destroy;cluster' {
            break
        }
        'ctl;help;destroy;bootstrap' {
            break
        }
        'ctl;help;hibernate' {
            break
        }
        'ctl;help;wake' {
            break
        }
        'ctl;help;validate' {
            break
        }
        'ctl;help;get' {
            [CompletionResult]::new('clusters', 'clusters', [CompletionResultType]::ParameterValue, 'List the management cluster''s clusters, and those of the embedded planes under clusters/')
            [CompletionResult]::new('providers', 'providers', [CompletionResultType]::ParameterValue, 'List the providers in the management cluster''s inventory')
            [CompletionResult]::new('addons', 'addons', [CompletionResultType]::ParameterValue, 'List a cluster''s add-ons, with their health and drift')
            [CompletionResult]::new('kubeconfig', 'kubeconfig', [CompletionResultType]::ParameterValue, 'Print a cluster''s admin kubeconfig')
            [CompletionResult]::new('join-command', 'join-command', [CompletionResultType]::ParameterValue, 'Print the `kubeadm join` command for a hosted control plane, with a new token')
            break
        }
        'ctl;help;get;clusters' {
            break
        }
        'ctl;help;get;providers' {
            break
        }
        'ctl;help;get;addons' {
            break
        }
        'ctl;help;get;kubeconfig' {
            break
        }
        'ctl;help;get;join-command' {
            break
        }
        'ctl;help;upgrade' {
            [CompletionResult]::new('plan', 'plan', [CompletionResultType]::ParameterValue, 'Show the release that each provider can go to')
            [CompletionResult]::new('apply', 'apply', [CompletionResultType]::ParameterValue, 'Move providers to other releases, in place')
            [CompletionResult]::new('rollback', 'rollback', [CompletionResultType]::ParameterValue, 'Restore the releases that the last upgrade replaced')
            break
        }
        'ctl;help;upgrade;plan' {
            break
        }
        'ctl;help;upgrade;apply' {
            break
        }
        'ctl;help;upgrade;rollback' {
            break
        }
        'ctl;help;delete' {
            break
        }
        'ctl;help;generate' {
            [CompletionResult]::new('install-config', 'install-config', [CompletionResultType]::ParameterValue, 'Write an install-config, asking for what the chosen template needs')
            [CompletionResult]::new('manifests', 'manifests', [CompletionResultType]::ParameterValue, 'Print the objects that an install-config gives, Secrets included')
            [CompletionResult]::new('schema', 'schema', [CompletionResultType]::ParameterValue, 'Print the JSON Schema of an install-config, for editors')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Write a man page for each command to a folder')
            [CompletionResult]::new('cluster', 'cluster', [CompletionResultType]::ParameterValue, 'Print a workload cluster''s objects, from a template')
            [CompletionResult]::new('provider', 'provider', [CompletionResultType]::ParameterValue, 'Print a provider''s objects')
            [CompletionResult]::new('yaml', 'yaml', [CompletionResultType]::ParameterValue, 'Fill in the variables of any YAML file')
            break
        }
        'ctl;help;generate;install-config' {
            break
        }
        'ctl;help;generate;manifests' {
            break
        }
        'ctl;help;generate;schema' {
            break
        }
        'ctl;help;generate;man' {
            break
        }
        'ctl;help;generate;cluster' {
            break
        }
        'ctl;help;generate;provider' {
            break
        }
        'ctl;help;generate;yaml' {
            break
        }
        'ctl;help;describe' {
            [CompletionResult]::new('cluster', 'cluster', [CompletionResultType]::ParameterValue, 'Show a cluster''s objects as a tree, with their conditions')
            [CompletionResult]::new('datastore', 'datastore', [CompletionResultType]::ParameterValue, 'Show the members of the datastores that ctl has deployed, and the size of each tenant')
            break
        }
        'ctl;help;describe;cluster' {
            break
        }
        'ctl;help;describe;datastore' {
            break
        }
        'ctl;help;defragment' {
            break
        }
        'ctl;help;move' {
            break
        }
        'ctl;help;backup' {
            [CompletionResult]::new('create', 'create', [CompletionResultType]::ParameterValue, 'Back up a management cluster, or one cluster')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the backups in a folder or under a prefix')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check that a backup is whole and that your key opens it, and say what it holds')
            [CompletionResult]::new('restore', 'restore', [CompletionResultType]::ParameterValue, 'Install a backup''s providers and objects, or bring back a cluster whose etcd has lost quorum')
            break
        }
        'ctl;help;backup;create' {
            break
        }
        'ctl;help;backup;list' {
            break
        }
        'ctl;help;backup;verify' {
            break
        }
        'ctl;help;backup;restore' {
            break
        }
        'ctl;help;adopt' {
            break
        }
        'ctl;help;bundle' {
            [CompletionResult]::new('create', 'create', [CompletionResultType]::ParameterValue, 'Pin providers and cert-manager to their versions and bytes, in a file for git')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check that the sources still have a bundle''s bytes, and that a cluster runs it')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write a bundle and all its files to one archive, for a site with no network')
            [CompletionResult]::new('push', 'push', [CompletionResultType]::ParameterValue, 'Copy an archive''s images to a registry, and write an archive that refers to them there')
            break
        }
        'ctl;help;bundle;create' {
            break
        }
        'ctl;help;bundle;verify' {
            break
        }
        'ctl;help;bundle;export' {
            break
        }
        'ctl;help;bundle;push' {
            break
        }
        'ctl;help;plane' {
            [CompletionResult]::new('create', 'create', [CompletionResultType]::ParameterValue, 'Make an isolated plane, or bring one in line: an API server and providers in one namespace')
            [CompletionResult]::new('delete', 'delete', [CompletionResultType]::ParameterValue, 'Destroy an isolated plane''s clusters, and then the plane')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the isolated planes')
            [CompletionResult]::new('up', 'up', [CompletionResultType]::ParameterValue, 'Start the embedded plane and its providers, and leave them running')
            [CompletionResult]::new('down', 'down', [CompletionResultType]::ParameterValue, 'Stop the embedded plane. Its data stays')
            [CompletionResult]::new('kubeconfig', 'kubeconfig', [CompletionResultType]::ParameterValue, 'Print the admin kubeconfig of an isolated plane, or of an embedded one that is up')
            break
        }
        'ctl;help;plane;create' {
            break
        }
        'ctl;help;plane;delete' {
            break
        }
        'ctl;help;plane;list' {
            break
        }
        'ctl;help;plane;up' {
            break
        }
        'ctl;help;plane;down' {
            break
        }
        'ctl;help;plane;kubeconfig' {
            break
        }
        'ctl;help;gather' {
            break
        }
        'ctl;help;certs' {
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'List the certificates that ctl has issued. Exits 1 if one is within 30 days of its end')
            [CompletionResult]::new('renew', 'renew', [CompletionResultType]::ParameterValue, 'Issue the certificates of webhooks, hosted control planes and add-ons anew')
            [CompletionResult]::new('rotate-ca', 'rotate-ca', [CompletionResultType]::ParameterValue, 'Give a hosted cluster a new CA, and print the script that renews a node')
            break
        }
        'ctl;help;certs;check' {
            break
        }
        'ctl;help;certs;renew' {
            break
        }
        'ctl;help;certs;rotate-ca' {
            break
        }
        'ctl;help;config' {
            [CompletionResult]::new('repositories', 'repositories', [CompletionResultType]::ParameterValue, 'List the providers that can be installed, and where each comes from')
            break
        }
        'ctl;help;config;repositories' {
            break
        }
        'ctl;help;alpha' {
            [CompletionResult]::new('rollout', 'rollout', [CompletionResultType]::ParameterValue, 'Restart, pause or resume the rollout of MachineDeployments and KubeadmControlPlanes')
            break
        }
        'ctl;help;alpha;rollout' {
            break
        }
        'ctl;help;completion' {
            break
        }
        'ctl;help;version' {
            break
        }
        'ctl;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
